-- A later query starts with the present rows in its aggregates, silently.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
CREATE STREAM Q (k VARCHAR);
create window W.win:length(3) as (k string, v int);
insert into W select k, v from T;
INSERT INTO T VALUES ('a', 1);
INSERT INTO T VALUES ('b', 2);
select irstream sum(v) as total from W;
select v as filtered from W(k = 'b');
select (select max(v) from W where k = q.k) as best from Q q;
select w.v as joined from Q#lastevent q, W w where q.k = w.k;
INSERT INTO Q VALUES ('a');
--> {"best": 1}
--> {"joined": 1}
INSERT INTO T VALUES ('a', 4);
--> {"$op": "-", "total": 3}
--> {"total": 7}
--> {"joined": 4}
INSERT INTO T VALUES ('b', 8);
--> {"$op": "-", "total": 7}
--> {"total": 14}
--> {"filtered": 8}
