-- Every match is replaced, empty ones too, and $1 names a group.
-- source: Weir's specification, derived
-- compare: ordered
SELECT REGEXP_REPLACE(s, '\d+', '$') AS masked, REGEXP_REPLACE(s, '(\D)(\d+)', '$2$1') AS swapped,
       REGEXP_REPLACE(s, '\d*', '-') AS spread
FROM (VALUES ('a1ñ22'), ('')) AS t(s);
--> {"masked": "a$ñ$", "swapped": "1a22ñ", "spread": "-a--ñ--"}
--> {"masked": "", "swapped": "", "spread": "-"}
