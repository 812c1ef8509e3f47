-- A materialized view that could not stay current is refused.
-- source: Weir's specification, derived
-- compare: ordered
CREATE TABLE t (id INT, name VARCHAR, PRIMARY KEY (id));
CREATE MATERIALIZED VIEW v AS SELECT * FROM TUMBLE(t, id, 10);
--> error: cannot follow the changes of table "t"
