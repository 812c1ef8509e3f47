-- CURRENT_TIMESTAMP is the time of each cycle, also for rows that entered earlier.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM s (due TIMESTAMP);
select due, current_timestamp as at from s (partition store last 9) as p
where p.$row_status is not dead and due <= current_timestamp;
INSERT INTO s VALUES ('1970-01-01 00:00:02');
ADVANCE CLOCK TO 3000;
INSERT INTO s VALUES ('1970-01-01 00:00:09');
--> {"due": "1970-01-01 00:00:02", "at": "1970-01-01 00:00:03"}
