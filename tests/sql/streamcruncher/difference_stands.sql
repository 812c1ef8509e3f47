-- A cycle that applies only NULLs leaves the last difference, while there is a value.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM s (v INT);
select n, step from s (partition store last 3 with count(v) as n, sum(v $diff) as step) as p where $row_status is new;
INSERT INTO s VALUES (5);
--> {"n": 1, "step": 5.0}
INSERT INTO s VALUES (NULL), (NULL);
--> {"n": 2, "step": 5.0}
--> {"n": 3, "step": 5.0}
INSERT INTO s VALUES (NULL);
--> {"n": 3, "step": -5.0}
INSERT INTO s VALUES (NULL);
--> {"n": 3, "step": 0.0}
