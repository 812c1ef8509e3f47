-- A pair appears once, even when both halves move together.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (v INT);
select irstream a.v as a, b.v as b from T#length(2) a, T#length(2) b where a.v <= b.v;
INSERT INTO T VALUES (1);
--> {"a": 1, "b": 1}
INSERT INTO T VALUES (2);
--> {"a": 2, "b": 2}
--> {"a": 1, "b": 2}
INSERT INTO T VALUES (3);
--> {"$op": "-", "a": 1, "b": 1}
--> {"$op": "-", "a": 1, "b": 2}
--> {"a": 3, "b": 3}
--> {"a": 2, "b": 3}
