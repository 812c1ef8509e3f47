-- A column without an alias is named by its text.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
select t.k, v * 2, sum( v ), count(distinct v), count(*) from T t;
select *, v + 1 as next from T;
select t.* from T t;
INSERT INTO T VALUES ('a', 3);
--> {"t.k": "a", "v*2": 6, "sum(v)": 3, "count(distinct v)": 1, "count(*)": 1}
--> {"k": "a", "v": 3, "next": 4}
--> {"k": "a", "v": 3}
