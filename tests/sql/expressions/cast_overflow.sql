-- A number that does not fit fails its cast.
-- source: Weir's specification, derived
SELECT CAST(d AS DECIMAL(2, 1))
FROM (VALUES (12.5)) AS t(d);
--> error: overflow in CAST(d AS DECIMAL(2, 1)), where d is 12.5
