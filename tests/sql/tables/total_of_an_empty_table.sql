-- An aggregate without GROUP BY has its row while the table has none, in a join and in a view.
-- source: Weir's specification, derived
CREATE TABLE t (id INT);
CREATE STREAM s (n INT);
CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) AS c, MAX(id) AS most FROM t;
SELECT n, c FROM s, (SELECT COUNT(*) AS c FROM t);
INSERT INTO s VALUES (1);
--> {"n": 1, "c": 0}
INSERT INTO t VALUES (7);
INSERT INTO s VALUES (2);
--> {"n": 2, "c": 1}
DELETE FROM t;
SELECT * FROM v;
--> {"c": 0, "most": null}
