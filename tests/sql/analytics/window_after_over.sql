-- The watermark passes through OVER, and no row falls behind it.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (t BIGINT, n BIGINT, WATERMARK FOR t AS t);
CREATE VIEW running AS SELECT t, SUM(n) OVER (ORDER BY t) AS total FROM s;
SELECT window_end, MAX(total) AS total FROM TUMBLE(running, t, 10) GROUP BY window_end;
INSERT INTO s VALUES (1, 1), (9, 2);
INSERT INTO s VALUES (10, 4);
--> {"window_end": 10, "total": 3}
