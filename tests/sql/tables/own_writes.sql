-- A statement never sees its own writes.
-- source: Weir's specification, derived
-- compare: ordered
CREATE TABLE t (n INT);
INSERT INTO t VALUES (1), (2);
INSERT INTO t SELECT n + 10 FROM t;
SELECT COUNT(*) AS c, SUM(n) AS total FROM t;
--> {"c": 4, "total": 26}
