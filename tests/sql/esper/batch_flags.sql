-- FORCE_UPDATE and START_EAGER make only a fully aggregated query emit at an empty boundary.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
ADVANCE CLOCK TO 200;
select count(*) as forced, sum(v) as total from T#time_batch(1 sec, "FORCE_UPDATE");
select count(*) as hidden from T#time_batch(1 sec, "FORCE_UPDATE") where v > 1;
select count(*) as eager from T#time_batch(1 sec, 500L, "START_EAGER");
select k as grouped, count(*) as n from T#time_batch(1 sec, "FORCE_UPDATE") group by k;
select v as plain from T#time_batch(1 sec, "FORCE_UPDATE");
ADVANCE CLOCK TO 1500;
--> {"eager": 0}
INSERT INTO T VALUES ('a', 1);
INSERT INTO T VALUES ('a', 2);
ADVANCE CLOCK TO 2500;
--> {"eager": 2}
--> {"plain": 1}
--> {"plain": 2}
--> {"grouped": "a", "n": 2}
--> {"hidden": 1}
--> {"forced": 2, "total": 3}
ADVANCE CLOCK TO 3500;
--> {"eager": 0}
--> {"grouped": "a", "n": 0}
--> {"hidden": 0}
--> {"forced": 0, "total": null}
ADVANCE CLOCK TO 4500;
--> {"eager": 0}
--> {"forced": 0, "total": null}
