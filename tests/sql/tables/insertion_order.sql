-- A table gives its rows in order of insertion, and an update keeps a row in its place.
-- source: Weir's specification, derived
-- compare: ordered
CREATE TABLE t (id INT, name VARCHAR, PRIMARY KEY (id));
INSERT INTO t VALUES (3, 'c'), (1, 'a name too long to be inline'), (2, NULL);
UPDATE t SET name = name || '!', id = 30 WHERE id = 3;
DELETE FROM t WHERE name IS NULL;
INSERT INTO t (id) VALUES (2);
SELECT * FROM t;
--> {"id": 30, "name": "c!"}
--> {"id": 1, "name": "a name too long to be inline"}
--> {"id": 2, "name": null}
