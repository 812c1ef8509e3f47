-- An absence is reported when a count window pushes the row out, and a fresh arrival arms the key again.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM a (k INT, v INT);
CREATE STREAM b (k INT);
select v from alert x.v as v
using a (partition store last 2) x correlate on k, b (partition store latest 1) y correlate on k
when present(x and not y);
INSERT INTO a VALUES (1, 10);
INSERT INTO b VALUES (1);
INSERT INTO a VALUES (1, 11);
INSERT INTO a VALUES (2, 20);
--> {"v": 11}
INSERT INTO b VALUES (2);
INSERT INTO a VALUES (3, 30), (4, 40);
