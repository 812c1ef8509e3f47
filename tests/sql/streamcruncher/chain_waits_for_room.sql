-- Of rows that expire together, "last" takes what it has room for, and then one in each cycle.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM s (v INT);
select n, total from s (partition store last 1 seconds)
  to (partition store last 2 with count(v) as n, sum(v) as total where $row_status is dead) as p
where p.$row_status is new;
INSERT INTO s VALUES (1), (2), (4), (8);
ADVANCE CLOCK TO 1000;
--> {"n": 2, "total": 3.0}
--> {"n": 2, "total": 6.0}
--> {"n": 2, "total": 12.0}
