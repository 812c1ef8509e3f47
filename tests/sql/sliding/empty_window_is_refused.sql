-- A window holds at least one row.
-- source: Weir's specification, derived
-- compare: ordered
SELECT * FROM generate_series(1, 3) [ROWS 0];
--> error: at least 1
