-- A failed cast shows the value.
-- source: Weir's specification, derived
SELECT CAST(s AS INT)
FROM (VALUES ('4x')) AS t(s);
--> error: cannot read "4x" as INT in CAST(s AS INT)
