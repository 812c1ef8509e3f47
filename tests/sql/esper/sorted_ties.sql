-- A snapshot and prev follow the order of the window: among equals, sort has the newest first, and rank the oldest.
-- source: Esper 9.0.0, observed
-- compare: ordered
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
CREATE STREAM U (k VARCHAR, v INT);
select v from T#sort(3, k) output snapshot every 3 events;
select v, prev(0, v) as best from U#rank(v, 3, k);
INSERT INTO T VALUES ('b', 1);
INSERT INTO T VALUES ('a', 2);
INSERT INTO T VALUES ('a', 3);
--> {"v": 3}
--> {"v": 2}
--> {"v": 1}
INSERT INTO U VALUES ('a', 1);
--> {"v": 1, "best": 1}
INSERT INTO U VALUES ('a', 2);
--> {"v": 2, "best": 1}
INSERT INTO U VALUES ('b', 3);
--> {"v": 3, "best": 1}
