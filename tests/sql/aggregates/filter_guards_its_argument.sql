-- A row that FILTER leaves out cannot fail the call.
-- source: Weir's specification, derived
-- compare: ordered
SELECT SUM(10 / v) FILTER (WHERE v <> 0) AS total FROM generate_series(0, 2);
--> {"total": 15}
