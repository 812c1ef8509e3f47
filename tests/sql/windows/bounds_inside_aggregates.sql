-- An aggregate may use the window's own columns, and windows may be aggregated again by their end.
-- source: Weir's specification, derived
CREATE STREAM s (k VARCHAR, t BIGINT, WATERMARK FOR t AS t);
SELECT window_start, MAX(t - window_start) AS latest FROM HOP(s, t, 5, 10) GROUP BY window_start;
SELECT window_end, MAX(n) AS busiest
FROM (SELECT window_end, k, COUNT(*) AS n FROM TUMBLE(s, t, 10) GROUP BY window_end, k)
GROUP BY window_end;
INSERT INTO s VALUES ('a', 1), ('b', 2), ('a', 7);
--> {"window_start": -5, "latest": 7}
INSERT INTO s VALUES ('a', 10);
--> {"window_start": 0, "latest": 7}
--> {"window_end": 10, "busiest": 2}
