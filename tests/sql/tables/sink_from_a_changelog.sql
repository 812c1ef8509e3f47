-- SINK INTO replaces rows, and a retraction deletes its key.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (k VARCHAR, n INT);
CREATE TABLE t (k VARCHAR PRIMARY KEY, total BIGINT);
SINK INTO t SELECT k, SUM(n) FROM s GROUP BY k HAVING SUM(n) < 10;
INSERT INTO s VALUES ('a', 1), ('b', 2), ('a', 3), ('b', 8);
SELECT * FROM t;
--> {"k": "a", "total": 4}
