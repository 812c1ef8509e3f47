-- A trigger changes all matching rows at once, by the first branch that fits each.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT, w INT);
CREATE STREAM U (k VARCHAR);
CREATE STREAM M (k VARCHAR, v INT);
CREATE STREAM D (k VARCHAR);
create window W#keepall as T;
insert into W select * from T;
on U u update W x set v = x.v + 1, w = x.v where x.k = u.k;
on M m merge into W x where x.k = m.k
  when matched and x.v > 2 then delete
  when matched then update set x.w = m.v
  when not matched and m.v > 0 then insert select m.k as k, m.v as v;
on D delete from W;
select irstream * from W;
select count(*) as n from W;
INSERT INTO T VALUES ('a', 1, 0);
--> {"k": "a", "v": 1, "w": 0}
--> {"n": 1}
INSERT INTO T VALUES ('a', 2, 0);
--> {"k": "a", "v": 2, "w": 0}
--> {"n": 2}
INSERT INTO U VALUES ('a');
--> {"$op": "-", "k": "a", "v": 1, "w": 0}
--> {"$op": "-", "k": "a", "v": 2, "w": 0}
--> {"k": "a", "v": 2, "w": 2}
--> {"k": "a", "v": 3, "w": 3}
--> {"n": 2}
INSERT INTO M VALUES ('a', 7);
--> {"$op": "-", "k": "a", "v": 2, "w": 2}
--> {"$op": "-", "k": "a", "v": 3, "w": 3}
--> {"k": "a", "v": 2, "w": 7}
--> {"n": 1}
INSERT INTO M VALUES ('b', 0);
INSERT INTO M VALUES ('b', 5);
--> {"k": "b", "v": 5, "w": null}
--> {"n": 2}
INSERT INTO D VALUES ('x');
--> {"$op": "-", "k": "a", "v": 2, "w": 7}
--> {"$op": "-", "k": "b", "v": 5, "w": null}
--> {"n": 0}
