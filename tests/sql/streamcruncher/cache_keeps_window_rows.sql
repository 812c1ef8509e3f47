-- A pre-filter's cache is reloaded each hour from the query's start, which re-tests no row.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM s (v INT);
CREATE TABLE allowed (v INT);
INSERT INTO allowed VALUES (1);
ADVANCE CLOCK TO 1000;
select v from s (partition store last 9 where v in (select max(v) from allowed)) as p where $row_status is not dead;
INSERT INTO allowed VALUES (2);
ADVANCE CLOCK TO 3600999;
INSERT INTO s VALUES (1), (2);
--> {"v": 1}
ADVANCE CLOCK TO 3601000;
INSERT INTO allowed VALUES (3);
INSERT INTO s VALUES (1), (2), (3);
--> {"v": 1}
--> {"v": 2}
