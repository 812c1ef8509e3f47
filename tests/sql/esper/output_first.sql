-- A hidden row does not use up the turn, and a group is mute for its next changes.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
select v as batch from T#length_batch(2) output first every 10 sec;
select v as large from T having v > 1 output first every 3 events;
select k as name, count(*) as n from T group by k output first every 2 events;
INSERT INTO T VALUES ('a', 1);
--> {"name": "a", "n": 1}
INSERT INTO T VALUES ('a', 2);
--> {"batch": 1}
--> {"batch": 2}
--> {"large": 2}
INSERT INTO T VALUES ('b', 3);
--> {"name": "b", "n": 1}
INSERT INTO T VALUES ('a', 4);
--> {"name": "a", "n": 3}
INSERT INTO T VALUES ('b', 5);
--> {"large": 5}
INSERT INTO T VALUES ('b', 6);
--> {"name": "b", "n": 3}
