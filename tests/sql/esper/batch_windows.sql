-- A batch enters as the last one leaves, on boundaries that never move.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (v INT);
select irstream v as by_count from T#length_batch(2);
select irstream v as by_time from T#time_batch(1 sec);
select v as from_reference from T#time_batch(1 sec, 100L);
ADVANCE CLOCK TO 300;
INSERT INTO T VALUES (1);
INSERT INTO T VALUES (2);
--> {"by_count": 1}
--> {"by_count": 2}
ADVANCE CLOCK TO 1100;
--> {"from_reference": 1}
--> {"from_reference": 2}
ADVANCE CLOCK TO 1300;
--> {"by_time": 1}
--> {"by_time": 2}
INSERT INTO T VALUES (3);
INSERT INTO T VALUES (4);
--> {"$op": "-", "by_count": 1}
--> {"$op": "-", "by_count": 2}
--> {"by_count": 3}
--> {"by_count": 4}
ADVANCE CLOCK TO 5000;
--> {"from_reference": 3}
--> {"from_reference": 4}
--> {"$op": "-", "by_time": 1}
--> {"$op": "-", "by_time": 2}
--> {"by_time": 3}
--> {"by_time": 4}
--> {"$op": "-", "by_time": 3}
--> {"$op": "-", "by_time": 4}
INSERT INTO T VALUES (5);
ADVANCE CLOCK TO 5300;
--> {"from_reference": 5}
--> {"by_time": 5}
