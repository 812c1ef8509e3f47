-- Columns match by name, missing ones are null, and each inserted row is an event.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
create schema S as (k string, total long, note string);
CREATE STREAM T (k VARCHAR, v BIGINT);
insert into S select sum(v) as total, k from T#length_batch(2) group by k;
insert into S (note, k) select 'single', k from T(v > 2);
insert into Named (name) select rstream k from T#length(1);
select k, total, note from S;
select count(*) as events from S;
select name from Named;
INSERT INTO T VALUES ('a', 1);
--> {"name": "a"}
INSERT INTO T VALUES ('b', 2);
--> {"k": "a", "total": 1, "note": null}
--> {"events": 1}
--> {"k": "b", "total": 2, "note": null}
--> {"events": 2}
--> {"name": "b"}
INSERT INTO T VALUES ('a', 3);
--> {"k": "a", "total": null, "note": "single"}
--> {"events": 3}
--> {"name": "a"}
INSERT INTO T VALUES ('a', 0);
--> {"k": "a", "total": 3, "note": null}
--> {"events": 4}
--> {"k": "b", "total": null, "note": null}
--> {"events": 5}
--> {"name": "a"}
