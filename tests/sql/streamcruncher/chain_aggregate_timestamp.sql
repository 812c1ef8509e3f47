-- An aggregate row keeps the time at which it was written.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM s (v INT);
select total from s (partition store last 9 with sum(v) as total)
  to (partition store latest 1 where $row_status is dead)
  to (partition store last 5 seconds where $row_status is new and total > 0 or total < -5) as p
where p.$row_status is dead;
ADVANCE CLOCK TO 1000;
INSERT INTO s VALUES (1);
ADVANCE CLOCK TO 3000;
INSERT INTO s VALUES (2);
ADVANCE CLOCK TO 5999;
ADVANCE CLOCK TO 6000;
--> {"total": 1.0}
