-- A batch enters when it is complete, as the one before it leaves.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (v INT);
SELECT SUM(v) AS by_count FROM s [BATCH 2 ROWS];
CREATE STREAM u (v INT);
SELECT SUM(v) AS by_time FROM u [BATCH 10 SECONDS];
INSERT INTO s VALUES (1), (2), (4);
--> {"by_count": 3}
INSERT INTO s VALUES (8);
--> {"$op": "-", "by_count": 3}
--> {"by_count": 12}
ADVANCE CLOCK TO 7000;
INSERT INTO u VALUES (1), (2);
ADVANCE CLOCK TO 10000;
--> {"by_time": 3}
INSERT INTO u VALUES (5);
ADVANCE CLOCK TO 100000000000;
--> {"$op": "-", "by_time": 3}
--> {"by_time": 5}
--> {"$op": "-", "by_time": 5}
