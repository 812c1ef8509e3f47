-- A subquery is read for old rows too, with any condition, and has taken in the current event.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
select irstream v,
       (select count(*) from T#keepall o where o.v > t.v) as above,
       (select sum(v) from T#keepall where k = t.k) as own,
       (select v - t.v from T#keepall where k != t.k) as other,
       (select max(v) from T) as top
  from T#length(1) t;
INSERT INTO T VALUES ('a', 2);
--> {"v": 2, "above": 0, "own": 2, "other": null, "top": 2}
INSERT INTO T VALUES ('b', 5);
--> {"$op": "-", "v": 2, "above": 1, "own": 2, "other": 3, "top": 5}
--> {"v": 5, "above": 0, "own": 5, "other": -3, "top": 5}
INSERT INTO T VALUES ('a', 1);
--> {"$op": "-", "v": 5, "above": 0, "own": 5, "other": null, "top": 5}
--> {"v": 1, "above": 2, "own": 3, "other": 4, "top": 5}
INSERT INTO T VALUES ('b', 1);
--> {"$op": "-", "v": 1, "above": 2, "own": 3, "other": null, "top": 5}
--> {"v": 1, "above": 2, "own": 6, "other": null, "top": 5}
