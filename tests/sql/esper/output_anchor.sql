-- Periods start at the first change that passes where, and a window's timer fires first.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (v INT);
select irstream v as held from T#time(1 sec) where v > 1 output every 1 sec;
select v as shown from T having v > 2 output every 1 sec;
INSERT INTO T VALUES (1);
ADVANCE CLOCK TO 300;
INSERT INTO T VALUES (2);
ADVANCE CLOCK TO 600;
INSERT INTO T VALUES (3);
ADVANCE CLOCK TO 1299;
--> {"shown": 3}
ADVANCE CLOCK TO 1300;
--> {"$op": "-", "held": 2}
--> {"held": 2}
--> {"held": 3}
INSERT INTO T VALUES (4);
ADVANCE CLOCK TO 2300;
--> {"shown": 4}
--> {"$op": "-", "held": 3}
--> {"$op": "-", "held": 4}
--> {"held": 4}
ADVANCE CLOCK TO 864000300;
INSERT INTO T VALUES (5);
ADVANCE CLOCK TO 864001300;
--> {"shown": 5}
--> {"$op": "-", "held": 5}
--> {"held": 5}
