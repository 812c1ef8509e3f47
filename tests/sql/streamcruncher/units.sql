-- Each unit of time has its length.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM s (v INT);
select 'ms' as unit from s (partition store last 5 milliseconds) p where $row_status is dead
union all select 'days' from s (partition store last 2 days) p where $row_status is dead;
INSERT INTO s VALUES (1);
ADVANCE CLOCK TO 4;
ADVANCE CLOCK TO 5;
--> {"unit": "ms"}
ADVANCE CLOCK TO 172799999;
ADVANCE CLOCK TO 172800000;
--> {"unit": "days"}
