-- Each key has its own copy of the view, and its own batch anchor.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
select v as batched from T#groupwin(k)#time_batch(1 sec);
select rstream v as worst from T#groupwin(k)#sort(1, v desc);
select sum(v) as paired from T.std:groupwin(k).win:length_batch(2);
INSERT INTO T VALUES ('a', 1);
ADVANCE CLOCK TO 400;
INSERT INTO T VALUES ('b', 2);
INSERT INTO T VALUES ('a', 3);
--> {"worst": 1}
--> {"paired": 4}
INSERT INTO T VALUES ('b', 0);
--> {"worst": 0}
--> {"paired": 6}
ADVANCE CLOCK TO 1000;
--> {"batched": 1}
--> {"batched": 3}
ADVANCE CLOCK TO 1400;
--> {"batched": 2}
--> {"batched": 0}
