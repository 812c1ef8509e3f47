-- A sum of doubles keeps no trace of a huge value or an infinity that has left.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (t BIGINT, x DOUBLE, WATERMARK FOR t AS t);
SELECT t, total FROM (SELECT t, SUM(x) OVER (ORDER BY t ROWS 1 PRECEDING) AS total FROM s)
WHERE t IN (3, 6);
INSERT INTO s VALUES (1, 1e300), (2, 0.25), (3, 0.5), (4, CAST('Infinity' AS DOUBLE)), (5, 1), (6, 2);
--> {"t": 3, "total": 0.75}
--> {"t": 6, "total": 3.0}
