-- A fully aggregated query gives its current values in a quiet period.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (v INT);
select irstream sum(v) as each_row from T output every 1 sec;
select irstream sum(v) as latest from T output last every 1 sec;
select irstream sum(v) as present from T output snapshot every 1 sec;
select sum(v) as small from T having sum(v) < 2 output all every 1 sec;
INSERT INTO T VALUES (1);
INSERT INTO T VALUES (2);
ADVANCE CLOCK TO 1000;
--> {"small": 1}
--> {"present": 3}
--> {"$op": "-", "latest": null}
--> {"latest": 3}
--> {"$op": "-", "each_row": null}
--> {"$op": "-", "each_row": 1}
--> {"each_row": 1}
--> {"each_row": 3}
ADVANCE CLOCK TO 2000;
--> {"present": 3}
--> {"$op": "-", "latest": 3}
--> {"latest": 3}
--> {"$op": "-", "each_row": 3}
--> {"each_row": 3}
