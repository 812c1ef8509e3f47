-- "max" pushes out the held row with the lowest timestamp, even for an arrival that is older still.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM s (k INT, v INT);
select v from s (partition by k store last 1) to (partition store last 1 hours max 2 where $row_status is dead) as p
where p.$row_status is dead;
INSERT INTO s VALUES (1, 10);
ADVANCE CLOCK TO 1;
INSERT INTO s VALUES (2, 20);
ADVANCE CLOCK TO 2;
INSERT INTO s VALUES (3, 30), (3, 0), (2, 0);
INSERT INTO s VALUES (1, 0);
--> {"v": 20}
