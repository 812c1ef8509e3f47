-- A query can feed a stream, whose own watermark then follows the rows that it is given.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM raw (t BIGINT, n INT, WATERMARK FOR t AS t);
CREATE STREAM totals (t BIGINT, total BIGINT, WATERMARK FOR t AS t);
SELECT window_end, MAX(total) AS most FROM TUMBLE(totals, t, 20) GROUP BY window_end;
INSERT INTO totals SELECT window_start, SUM(n) FROM TUMBLE(raw, t, 10) GROUP BY window_start;
INSERT INTO raw VALUES (1, 1), (2, 2), (11, 9), (25, 4), (31, 0);
--> {"window_end": 20, "most": 9}
INSERT INTO raw SELECT t, 1 FROM totals;
--> error: cycle
