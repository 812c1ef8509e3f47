-- A time window may follow a running total, but not the departures of LATEST, which it would cause.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM moves (delta INT);
select total from moves (partition store latest 1 with pinned sum(delta) entrance only as total)
  to (partition store last 5 seconds where $row_status is new) as m where m.$row_status is dead;
INSERT INTO moves VALUES (1), (2);
ADVANCE CLOCK TO 5000;
--> {"total": 1}
--> {"total": 3}
select delta from moves (partition store latest 1)
  to (partition store last 5 seconds where $row_status is dead) as m;
--> error: after a LATEST window
