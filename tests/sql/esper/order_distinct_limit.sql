-- They act on the new and the old rows of one delivery, and remember nothing.
-- source: Esper 9.0.0, observed
-- compare: ordered
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
CREATE STREAM U (k VARCHAR, v INT);
select irstream v as w from T#length_batch(3) order by w * -1 limit 2 offset 1;
select irstream distinct k from U#length_batch(3);
INSERT INTO T VALUES ('a', 1);
INSERT INTO T VALUES ('b', NULL);
INSERT INTO T VALUES ('c', 3);
--> {"w": 3}
--> {"w": 1}
INSERT INTO T VALUES ('a', 6);
INSERT INTO T VALUES ('b', 4);
INSERT INTO T VALUES ('c', 5);
--> {"$op": "-", "w": 3}
--> {"$op": "-", "w": 1}
--> {"w": 5}
--> {"w": 4}
INSERT INTO U VALUES ('b', 1);
INSERT INTO U VALUES ('a', 2);
INSERT INTO U VALUES ('b', 3);
--> {"k": "b"}
--> {"k": "a"}
INSERT INTO U VALUES ('a', 4);
INSERT INTO U VALUES ('a', 5);
INSERT INTO U VALUES ('c', 6);
--> {"$op": "-", "k": "b"}
--> {"$op": "-", "k": "a"}
--> {"k": "a"}
--> {"k": "c"}
