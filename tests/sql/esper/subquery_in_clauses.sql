-- A subquery may stand in a filter or in having, and may read the clock.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
CREATE STREAM L (v INT, ts BIGINT);
select v as passed from T(v > (select v from L#lastevent));
select k, sum(v) as total from T group by k having sum(v) > (select max(v) from L#keepall);
select v as fresh from T where exists (select * from L#keepall where ts > current_timestamp - 1000);
INSERT INTO T VALUES ('a', 1);
INSERT INTO L VALUES (2, 0);
INSERT INTO T VALUES ('a', 2);
--> {"k": "a", "total": 3}
--> {"fresh": 2}
ADVANCE CLOCK TO 1000;
INSERT INTO T VALUES ('b', 3);
--> {"passed": 3}
--> {"k": "b", "total": 3}
