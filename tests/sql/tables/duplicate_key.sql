-- INSERT fails on a key that exists.
-- source: Weir's specification, derived
-- compare: ordered
CREATE TABLE t (id INT, name VARCHAR, PRIMARY KEY (id));
INSERT INTO t VALUES (1, 'a');
INSERT INTO t VALUES (1, 'b');
--> error: key (1) already exists in table "t"
