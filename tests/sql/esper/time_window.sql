-- Events leave at exactly their time, together, and before an event of that instant.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (v INT);
select irstream v from T.win:time(1 sec 500 msec);
select irstream count(*) as n from T#time(1.5);
INSERT INTO T VALUES (1);
--> {"v": 1}
--> {"$op": "-", "n": 0}
--> {"n": 1}
INSERT INTO T VALUES (2);
--> {"v": 2}
--> {"$op": "-", "n": 1}
--> {"n": 2}
ADVANCE CLOCK TO 1499;
ADVANCE CLOCK TO 1500;
--> {"$op": "-", "n": 2}
--> {"n": 0}
--> {"$op": "-", "v": 1}
--> {"$op": "-", "v": 2}
INSERT INTO T VALUES (3);
--> {"v": 3}
--> {"$op": "-", "n": 0}
--> {"n": 1}
ADVANCE CLOCK TO 3000;
--> {"$op": "-", "n": 1}
--> {"n": 0}
--> {"$op": "-", "v": 3}
