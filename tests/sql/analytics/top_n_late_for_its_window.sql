-- A row whose window has closed is rejected, and does not open the window again.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (t BIGINT, n BIGINT, WATERMARK FOR t AS t);
SELECT window_end, n
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY window_end ORDER BY n DESC) AS rn FROM TUMBLE(s, t, 10))
WHERE rn = 1;
INSERT INTO s VALUES (1, 5), (2, 6), (10, 1);
--> {"window_end": 10, "n": 6}
INSERT INTO s VALUES (3, 99);
CLOSE STREAM s;
--> {"window_end": 20, "n": 1}
