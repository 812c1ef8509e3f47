-- Percentiles and distinct counts forget the rows that leave a frame.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (t BIGINT, n BIGINT, WATERMARK FOR t AS t);
SELECT MEDIAN(n) OVER w AS m, APPROX_QUANTILE(n, 1) OVER w AS top, APPROX_COUNT_DISTINCT(n) OVER w AS kinds
FROM s WINDOW w AS (ORDER BY t ROWS 1 PRECEDING);
INSERT INTO s VALUES (1, 9), (2, 1);
--> {"m": 9.0, "top": 9.0, "kinds": 1}
--> {"m": 5.0, "top": 9.0, "kinds": 2}
INSERT INTO s VALUES (3, 1);
--> {"m": 1.0, "top": 1.0, "kinds": 1}
