-- Output rates follow the source's event time, with or without a window.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (t BIGINT, k VARCHAR, WATERMARK FOR t AS t);
SELECT k, COUNT(*) AS n FROM s GROUP BY k EMIT LAST BY k EVERY 10;
SELECT t AS alert FROM s WHERE k = 'a' EMIT FIRST EVERY 5;
INSERT INTO s VALUES (1, 'a'), (2, 'b'), (5, 'a'), (6, 'a');
--> {"alert": 1}
--> {"alert": 6}
INSERT INTO s VALUES (10, 'b');
--> {"k": "a", "n": 3}
--> {"k": "b", "n": 1}
