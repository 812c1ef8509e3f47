-- EMIT FINAL gives what is left in the window when the input ends.
-- source: Weir's specification, derived
-- compare: ordered
SELECT v % 2 AS odd, SUM(v) AS total FROM generate_series(1, 9) [ROWS 3] GROUP BY 1 ORDER BY 2 DESC EMIT FINAL;
--> {"odd": 1, "total": 16}
--> {"odd": 0, "total": 8}
