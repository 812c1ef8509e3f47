-- A snapshot has each event in the window with current aggregates, and none without a window.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
select v as held, sum(v) as total from T#length(2) output snapshot every 1 sec;
select v as in_group, count(*) as n from T#keepall where v > 1 group by k output snapshot every 1 sec;
select v as never from T output snapshot every 1 sec;
select current_timestamp as fired, count(*) as n from T output snapshot every 1 sec;
INSERT INTO T VALUES ('a', 1);
INSERT INTO T VALUES ('a', 2);
INSERT INTO T VALUES ('b', 3);
INSERT INTO T VALUES ('a', 4);
ADVANCE CLOCK TO 1000;
--> {"fired": 1000, "n": 4}
--> {"in_group": 2, "n": 2}
--> {"in_group": 3, "n": 1}
--> {"in_group": 4, "n": 2}
--> {"held": 3, "total": 7}
--> {"held": 4, "total": 7}
