-- A statement that Esper would refuse is refused, in EPL's words.
-- source: Weir's specification, derived
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
create window W#keepall as T;
select v, v from T;
--> error: column name "v" appears more than once
select k as name, count(*) from T group by name;
--> error: column "name" does not exist
select sum(v) as total from T having total > 1;
--> error: column "total" does not exist
select k, sum(v) from T group by k having v > 1;
--> error: column "v" in having must occur in group by
select k from T where sum(v) > 1;
--> error: aggregate function sum cannot be used in where
select sum(max(v)) from T;
--> error: aggregate function max cannot be used in the argument of another
select k from T where v = '1';
--> error: cannot mix text and numbers
select k || v from T;
--> error: cannot mix text and numbers
select k from T#length(0);
--> error: view length needs a size of at least 1
select k from T#time(0 sec);
--> error: view time needs a time period greater than zero
select k from T#sort(2);
--> error: view sort is written #sort(size, value [desc], ...)
select k from T.std:time(1);
--> error: view time belongs to "win", not "std"
select k from T#groupwin(k);
--> error: a window must follow it
select k from T#time_batch(1 sec, "EAGER");
--> error: FORCE_UPDATE or START_EAGER
select k from T output every 0 events;
--> error: an output rate must be greater than zero
select prev(v) from T#unique(k);
--> error: prev needs a window that keeps events in order
select prior(v, v) from T;
--> error: the distance of prior must be a constant
select a.k from T#length(1) a unidirectional, T#length(1) b;
--> error: can have no window
select (select v from T) from T;
--> error: "T" needs a window in this subquery
select (select sum(v) from T where k = o.k) from T o;
--> error: "T" needs a window in this subquery
select k from W#length(1);
--> error: cannot put a view on
on T delete from T;
--> error: a trigger acts on a named window
on T t update W set missing = 1;
--> error: column "missing" does not exist
insert into T (k) select k, v from W;
--> error: lists 1 columns, but selects 2
create schema S (x varchar);
--> error: type "varchar" is not supported
select order from T;
--> error: expected an expression
