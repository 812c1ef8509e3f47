-- Reading speed may not change a result.
-- source: Weir's specification, derived
-- compare: ordered
SELECT COUNT(*) FROM generate_series(1, 3) [RANGE 1 SECOND];
--> error: needs an event time
