-- Writing is not atomic: the rows before a duplicate stay, and those after do not.
-- source: Weir's specification, derived
-- compare: ordered
CREATE TABLE t (id INT, name VARCHAR, PRIMARY KEY (id));
SELECT id FROM t EMIT CHANGES;
INSERT INTO t VALUES (1, 'a'), (2, 'b'), (1, 'c'), (3, 'd');
--> {"id": 1}
--> {"id": 2}
--> error: already exists
