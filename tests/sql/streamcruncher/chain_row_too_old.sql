-- A row that is too old for a later window enters it, and dies in a further cycle.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM s (v INT);
select count(*) as live from s (partition store last 5 seconds)
  to (partition store last 1 seconds where $row_status is dead) as p where p.$row_status is not dead;
INSERT INTO s VALUES (1);
--> {"live": 0}
ADVANCE CLOCK TO 5000;
--> {"live": 1}
--> {"live": 0}
