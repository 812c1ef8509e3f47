-- A trigger's aggregates start afresh, and a fully aggregated one answers for no rows.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
CREATE STREAM Q (k VARCHAR);
create window W#keepall as T;
insert into W select * from T;
on Q q select count(*) as n, sum(w.v) as total from W w where w.k = q.k;
on Q(k = 'a') select w.k as grouped, max(v) as top from W w group by w.k;
on Q q select w.* from W w where w.k = q.k order by v desc limit 1;
on Q q insert into Found select w.v as found from W w where w.k = q.k;
select found from Found;
INSERT INTO T VALUES ('a', 1);
INSERT INTO T VALUES ('a', 2);
INSERT INTO T VALUES ('b', 4);
INSERT INTO Q VALUES ('a');
--> {"grouped": "a", "top": 2}
--> {"grouped": "b", "top": 4}
--> {"n": 2, "total": 3}
--> {"k": "a", "v": 2}
--> {"found": 1}
--> {"found": 2}
INSERT INTO Q VALUES ('z');
--> {"n": 0, "total": null}
INSERT INTO Q VALUES ('b');
--> {"n": 1, "total": 4}
--> {"k": "b", "v": 4}
--> {"found": 4}
