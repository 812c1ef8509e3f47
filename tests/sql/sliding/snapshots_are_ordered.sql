-- ORDER BY and LIMIT apply to each snapshot, of a window or of a table.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (k VARCHAR, v INT);
CREATE TABLE t (v INT);
SELECT k FROM s [RANGE 1500 MILLISECONDS] ORDER BY v DESC LIMIT 2 EMIT SNAPSHOT EVERY 1 SECOND;
INSERT INTO s VALUES ('a', 1), ('b', 3), ('c', 2);
ADVANCE CLOCK TO 2500;
--> {"k": "b"}
--> {"k": "c"}
INSERT INTO t VALUES (2), (1);
SELECT v FROM t ORDER BY v EMIT SNAPSHOT EVERY 1 SECOND;
ADVANCE CLOCK TO 3000;
--> {"v": 1}
--> {"v": 2}
