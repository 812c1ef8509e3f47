-- A table without a key keeps equal rows, each in its own place.
-- source: Weir's specification, derived
-- compare: ordered
CREATE TABLE t (n INT);
INSERT INTO t VALUES (1), (2), (1), (NULL);
UPDATE t SET n = n + 1;
SELECT n FROM t;
--> {"n": 2}
--> {"n": 3}
--> {"n": 2}
--> {"n": null}
DELETE FROM t WHERE n = 2 OR n IS NULL;
SELECT n FROM t;
--> {"n": 3}
