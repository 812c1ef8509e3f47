-- An update changes an aggregate once.
-- source: Weir's specification, derived
-- compare: ordered
CREATE TABLE t (id INT PRIMARY KEY, n INT);
SELECT SUM(n) AS total FROM t EMIT CHANGES;
--> {"total": null}
INSERT INTO t VALUES (1, 5);
--> {"$op": "-", "total": null}
--> {"total": 5}
UPDATE t SET n = 7;
--> {"$op": "-", "total": 5}
--> {"total": 7}
