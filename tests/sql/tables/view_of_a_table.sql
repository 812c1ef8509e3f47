-- A materialized view follows the tables and views that it reads, and keeps equal rows.
-- source: Weir's specification, derived
-- compare: ordered
CREATE TABLE t (id INT, name VARCHAR, PRIMARY KEY (id));
INSERT INTO t VALUES (1, 'a'), (2, 'a');
CREATE MATERIALIZED VIEW names AS SELECT name FROM t;
CREATE MATERIALIZED VIEW counted AS SELECT COUNT(*) AS c FROM names;
INSERT INTO t VALUES (3, 'a');
DELETE FROM t WHERE id = 1;
SELECT * FROM counted;
--> {"c": 2}
