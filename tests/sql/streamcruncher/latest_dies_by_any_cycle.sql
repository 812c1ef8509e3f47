-- A row of "latest" dies in a cycle of another stream, or of an expiry.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM s (v INT);
CREATE STREAM t (v INT);
select v from s (partition store latest 1) as p where p.$row_status is dead
and not exists (select * from t (partition store last 1 seconds where v > 0) as q where q.v = 9);
INSERT INTO s VALUES (1);
INSERT INTO t VALUES (0);
INSERT INTO t VALUES (1);
--> {"v": 1}
INSERT INTO s VALUES (2);
ADVANCE CLOCK TO 1000;
--> {"v": 2}
