-- A column in having counts as plain, and group by needs no aggregate.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
select sum(v) as by_order from T#length_batch(3) order by v;
select k as ordered, sum(v) as total from T#length_batch(3) group by k order by v;
select count(*) as by_having from T#length_batch(3) having v > 1;
select k as no_aggregate from T#length_batch(3) group by k;
select k || '!' as computed, v % 2 as odd, count(*) as n from T#length_batch(3) group by k, v % 2;
select v as inside_a_key, count(*) as n from T group by v > 1;
INSERT INTO T VALUES ('a', 1);
--> {"inside_a_key": 1, "n": 1}
INSERT INTO T VALUES ('a', 3);
--> {"inside_a_key": 3, "n": 1}
INSERT INTO T VALUES ('b', 2);
--> {"by_having": 3}
--> {"by_having": 3}
--> {"no_aggregate": "a"}
--> {"no_aggregate": "b"}
--> {"computed": "a!", "odd": 1, "n": 2}
--> {"computed": "b!", "odd": 0, "n": 1}
--> {"inside_a_key": 2, "n": 2}
--> {"ordered": "a", "total": 4}
--> {"ordered": "b", "total": 2}
--> {"ordered": "a", "total": 4}
--> {"by_order": 6}
