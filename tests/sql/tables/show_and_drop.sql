-- Tables and materialized views are listed and dropped apart.
-- source: Weir's specification, derived
-- compare: ordered
CREATE TABLE t (id INT, name VARCHAR, PRIMARY KEY (id));
CREATE MATERIALIZED VIEW v AS SELECT id FROM t;
SHOW TABLES;
--> {"name": "t"}
SHOW MATERIALIZED VIEWS;
--> {"name": "v"}
DROP MATERIALIZED VIEW v;
SHOW JOBS;
DROP TABLE t;
SELECT * FROM t;
--> error: does not exist
