-- Every assignment reads the row as it was.
-- source: Weir's specification, derived
-- compare: ordered
CREATE TABLE t (a INT, b INT, at_time TIMESTAMP);
INSERT INTO t (a, b) VALUES (1, 2);
UPDATE t SET a = b, b = a, at_time = '2024-03-05 10:00:00';
SELECT * FROM t;
--> {"a": 2, "b": 1, "at_time": "2024-03-05 10:00:00"}
