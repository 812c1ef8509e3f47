-- "random" drops about half of the arrivals, and keeps the last N of the rest.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM s (v BIGINT);
CREATE STREAM t (v BIGINT);
select n between 400 and 600 as is_fair
from s (partition store random 3) to (partition store last 1 with count(v) entrance only as n where $row_status is dead) as p,
  t (partition store latest 1) as q
where p.$row_status is not dead and q.$row_status is new;
INSERT INTO s SELECT v FROM TABLE(GENERATE_SERIES(1, 1000));
INSERT INTO t VALUES (1);
--> {"is_fair": true}
