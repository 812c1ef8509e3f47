-- An alert has one flag for each source: the first of two rows to leave clears it. NULL is a key.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM a (k INT, v INT);
CREATE STREAM b (k INT, w INT);
select * from alert x.v as v, y.w as w
using a (partition store last 2 seconds) x correlate on k, b (partition store last 9 seconds) y correlate on k
when present(x and y) limit 1;
INSERT INTO a VALUES (NULL, 1), (7, 1);
ADVANCE CLOCK TO 1000;
INSERT INTO a VALUES (NULL, 2), (7, 2);
INSERT INTO b VALUES (NULL, 3);
--> {"v": 2, "w": 3}
ADVANCE CLOCK TO 2000;
INSERT INTO b VALUES (7, 4);
INSERT INTO a VALUES (7, 5), (NULL, 6);
--> {"v": 5, "w": 4}
