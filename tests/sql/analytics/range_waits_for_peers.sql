-- A row of a RANGE frame leaves only when the watermark is greater than its time.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (t BIGINT, n BIGINT, WATERMARK FOR t AS t);
SELECT t, SUM(n) OVER (ORDER BY t RANGE 10 PRECEDING) AS total FROM s;
INSERT INTO s VALUES (1, 1);
INSERT INTO s VALUES (1, 2);
INSERT INTO s VALUES (11, 4);
--> {"t": 1, "total": 3}
--> {"t": 1, "total": 3}
INSERT INTO s VALUES (12, 8);
--> {"t": 11, "total": 7}
CLOSE STREAM s;
--> {"t": 12, "total": 12}
