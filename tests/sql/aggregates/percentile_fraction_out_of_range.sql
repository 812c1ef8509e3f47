-- The fraction lies from 0 to 1.
-- source: Weir's specification, derived
SELECT PERCENTILE_CONT(x, 95) FROM (VALUES (1)) AS v (x);
--> error: the fraction of PERCENTILE_CONT must be a constant from 0 to 1
