-- ABS keeps its type, which has no room for the size of its least value.
-- source: Weir's specification, derived
SELECT ABS(n)
FROM (VALUES (CAST(-128 AS TINYINT))) AS t(n);
--> error: TINYINT overflow
