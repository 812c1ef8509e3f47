-- Further cycles cannot be kept apart on an event clock, so a query that counts on it is refused.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM jobs (ts BIGINT, WATERMARK FOR ts AS ts);
select ts from jobs (partition store last 3 seconds)
  to (partition store last 1 where $row_status is dead) as j where j.$row_status is not dead;
--> error: over a WATERMARK
