-- last gives the groups touched and all gives every one, with old rows from the period's start.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
select irstream k as touched, sum(v) as total from T group by k output last every 1 sec;
select irstream k as seen, sum(v) as total from T group by k output all every 1 sec;
select k as small, sum(v) as total from T group by k having sum(v) < 5 output last every 1 sec;
select k as top, sum(v) as total from T group by k output snapshot every 1 sec order by total desc limit 1;
INSERT INTO T VALUES ('a', 1);
INSERT INTO T VALUES ('b', 2);
ADVANCE CLOCK TO 1000;
--> {"top": "b", "total": 2}
--> {"small": "a", "total": 1}
--> {"small": "b", "total": 2}
--> {"$op": "-", "seen": "a", "total": null}
--> {"$op": "-", "seen": "b", "total": null}
--> {"seen": "a", "total": 1}
--> {"seen": "b", "total": 2}
--> {"$op": "-", "touched": "a", "total": null}
--> {"$op": "-", "touched": "b", "total": null}
--> {"touched": "a", "total": 1}
--> {"touched": "b", "total": 2}
INSERT INTO T VALUES ('a', 2);
INSERT INTO T VALUES ('a', 4);
ADVANCE CLOCK TO 2000;
--> {"top": "a", "total": 7}
--> {"$op": "-", "seen": "a", "total": 1}
--> {"$op": "-", "seen": "b", "total": 2}
--> {"seen": "a", "total": 7}
--> {"seen": "b", "total": 2}
--> {"$op": "-", "touched": "a", "total": 1}
--> {"touched": "a", "total": 7}
