-- No column of a key may be NULL.
-- source: Weir's specification, derived
-- compare: ordered
CREATE TABLE t (a INT, b INT, PRIMARY KEY (a, b));
INSERT INTO t VALUES (1, 1), (1, 2);
INSERT INTO t VALUES (1, NULL);
--> error: key column "b" of table "t" cannot be NULL
