-- A join's output rate fires before the timers of its windows. A snapshot has no stale padded rows.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
CREATE STREAM U (k VARCHAR, v INT);
select t.v as a, u.v as b from T#keepall t left outer join U#time(1 sec) u on t.k = u.k output snapshot every 1 sec;
INSERT INTO T VALUES ('a', 1);
INSERT INTO U VALUES ('a', 2);
ADVANCE CLOCK TO 1000;
--> {"a": 1, "b": 2}
ADVANCE CLOCK TO 2000;
--> {"a": 1, "b": null}
