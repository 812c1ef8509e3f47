-- INTERSECT binds tighter than MINUS, NULLs are equal, and LIMIT belongs to the whole.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM s (v INT);
CREATE TABLE odd (v INT);
CREATE TABLE small (v INT);
INSERT INTO odd VALUES (1), (3), (NULL);
INSERT INTO small VALUES (1), (2), (NULL);
select v from s (partition store last 9) as p minus select v from odd intersect select v from small order by v limit 1;
INSERT INTO s VALUES (1), (NULL);
INSERT INTO s VALUES (3);
--> {"v": 3}
INSERT INTO s VALUES (2);
--> {"v": 2}
