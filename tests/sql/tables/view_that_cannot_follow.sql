-- A materialized view that could not stay current is refused.
-- source: Weir's specification, derived
-- compare: ordered
CREATE TABLE t (id INT, name VARCHAR, PRIMARY KEY (id));
CREATE MATERIALIZED VIEW v AS SELECT id FROM t LIMIT 1;
--> error: cannot follow the changes of table "t"
