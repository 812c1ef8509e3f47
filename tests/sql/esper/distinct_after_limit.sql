-- distinct comes last, so limit counts the repeats.
-- source: Esper 9.0.0, observed
-- compare: ordered
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
CREATE STREAM U (k VARCHAR, v INT);
select distinct k from T#length_batch(4) order by k desc, v limit 3;
INSERT INTO T VALUES ('a', 1);
INSERT INTO T VALUES ('c', 2);
INSERT INTO T VALUES ('b', 3);
INSERT INTO T VALUES ('c', 4);
--> {"k": "c"}
--> {"k": "b"}
