-- EMIT CHANGES gives the rows that there are, and then each change.
-- source: Weir's specification, derived
-- compare: ordered
CREATE TABLE t (id INT, name VARCHAR, PRIMARY KEY (id));
INSERT INTO t VALUES (1, 'a');
SELECT * FROM t EMIT CHANGES;
--> {"id": 1, "name": "a"}
SINK INTO t VALUES (1, 'b'), (2, 'c');
--> {"$op": "-", "id": 1, "name": "a"}
--> {"id": 1, "name": "b"}
--> {"id": 2, "name": "c"}
DELETE FROM t WHERE id = 1;
--> {"$op": "-", "id": 1, "name": "b"}
