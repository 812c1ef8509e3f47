-- Either time of a join can be united with a stream's, and windowed.
-- source: Weir's specification, derived
CREATE STREAM a (t BIGINT, WATERMARK FOR t AS t);
CREATE STREAM b (t BIGINT, WATERMARK FOR t AS t);
CREATE VIEW times AS SELECT b.t FROM a JOIN b ON b.t BETWEEN a.t AND a.t + 2 UNION ALL SELECT t FROM a;
SELECT window_end, COUNT(*) AS n FROM TUMBLE(times, t, 10) GROUP BY window_end;
INSERT INTO a VALUES (1), (20);
INSERT INTO b VALUES (2);
INSERT INTO b VALUES (15);
--> {"window_end": 10, "n": 2}
