-- UPDATE cannot give a row the key of another.
-- source: Weir's specification, derived
-- compare: ordered
CREATE TABLE t (id INT, name VARCHAR, PRIMARY KEY (id));
INSERT INTO t VALUES (1, 'a'), (2, 'b');
UPDATE t SET id = 2 WHERE id = 1;
--> error: key (2) already exists
