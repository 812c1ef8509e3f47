-- every N events counts entering or leaving events, not rows.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (v INT);
select rstream v as left_window from T#time(1 sec) output every 3 events;
select v as large from T having v > 2 output every 2 events;
select sum(v) as batch from T#length_batch(2) output every 3 events;
INSERT INTO T VALUES (1);
INSERT INTO T VALUES (3);
--> {"large": 3}
ADVANCE CLOCK TO 1000;
INSERT INTO T VALUES (4);
--> {"left_window": 1}
--> {"left_window": 3}
INSERT INTO T VALUES (2);
--> {"large": 4}
--> {"batch": 4}
--> {"batch": 6}
INSERT INTO T VALUES (5);
ADVANCE CLOCK TO 2000;
--> {"left_window": 4}
--> {"left_window": 2}
--> {"left_window": 5}
