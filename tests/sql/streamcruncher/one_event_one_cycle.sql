-- One event feeds every partition of its stream in one cycle, and expiries of one instant share one.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM s (v INT);
select count(*) as pairs from s (partition store last 1 seconds) as a, s (partition store last 1 seconds where v > 1) as b
where (a.$row_status is new and b.$row_status is new) or (a.$row_status is dead and b.$row_status is dead);
INSERT INTO s VALUES (1);
--> {"pairs": 0}
INSERT INTO s VALUES (2);
--> {"pairs": 1}
ADVANCE CLOCK TO 999;
ADVANCE CLOCK TO 5000;
--> {"pairs": 2}
