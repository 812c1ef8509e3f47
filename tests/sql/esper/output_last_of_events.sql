-- last gives the last new and the last old row, for each group if there are any.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
select irstream v as overall from T#length(1) output last every 1 sec;
select v as by_group, sum(v) as total from T group by k output last every 1 sec;
INSERT INTO T VALUES ('a', 1);
INSERT INTO T VALUES ('b', 2);
INSERT INTO T VALUES ('a', 3);
ADVANCE CLOCK TO 1000;
--> {"by_group": 3, "total": 4}
--> {"by_group": 2, "total": 2}
--> {"$op": "-", "overall": 2}
--> {"overall": 3}
ADVANCE CLOCK TO 2000;
