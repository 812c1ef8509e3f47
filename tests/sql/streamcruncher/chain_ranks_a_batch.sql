-- Rows that expire together are ranked together, so one that would have led briefly is never seen.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM s (v INT);
select v from s (partition store last 1 seconds) to (partition store highest 1 using v where $row_status is dead) as p
where p.$row_status is new or p.$row_status is dead;
INSERT INTO s VALUES (1), (3), (2);
ADVANCE CLOCK TO 1000;
--> {"v": 3}
