-- A percentile needs a value and a fraction.
-- source: Weir's specification, derived
SELECT PERCENTILE_DISC(x) FROM (VALUES (1)) AS v (x);
--> error: PERCENTILE_DISC needs one value and one fraction
