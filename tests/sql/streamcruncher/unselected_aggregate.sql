-- An aggregate that the SELECT does not use still decides whether a row is written.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM s (v INT);
select n from s (partition store last 1 with count(v) as n, sum(v) as total) as p where $row_status is new;
INSERT INTO s VALUES (1), (1);
--> {"n": 1}
INSERT INTO s VALUES (2);
--> {"n": 1}
