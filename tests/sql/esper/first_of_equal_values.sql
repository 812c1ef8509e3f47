-- first and last follow events, even if they leave out of turn.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
select first(v) as oldest, last(v) as newest from T#unique(k);
INSERT INTO T VALUES ('a', 5);
--> {"oldest": 5, "newest": 5}
INSERT INTO T VALUES ('b', 7);
--> {"oldest": 5, "newest": 7}
INSERT INTO T VALUES ('c', 5);
--> {"oldest": 5, "newest": 5}
INSERT INTO T VALUES ('c', 1);
--> {"oldest": 5, "newest": 1}
