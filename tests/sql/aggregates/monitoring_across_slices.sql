-- Percentiles and distinct counts merge the slices of a hopping window.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (t BIGINT, n BIGINT, WATERMARK FOR t AS t);
SELECT window_end, MEDIAN(n) AS m, APPROX_QUANTILE(n, 1) AS top, APPROX_COUNT_DISTINCT(n) AS kinds
FROM HOP(s, t, 10, 20) GROUP BY window_end;
INSERT INTO s VALUES (1, 9), (2, 1), (11, 1), (12, 3);
--> {"window_end": 10, "m": 5.0, "top": 9.0, "kinds": 2}
CLOSE STREAM s;
--> {"window_end": 20, "m": 2.0, "top": 9.0, "kinds": 3}
--> {"window_end": 30, "m": 2.0, "top": 3.0, "kinds": 2}
