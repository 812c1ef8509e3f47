-- A RIGHT OUTER JOIN keeps a table's rows in every cycle, and NULLS LAST orders them.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'streamcruncher';
CREATE STREAM s (k VARCHAR, v INT);
CREATE TABLE names (name VARCHAR);
INSERT INTO names VALUES ('a'), ('b');
select * from s (partition store last 5) as p right outer join names on k = name and p.$row_status is new
order by v nulls last, name;
INSERT INTO s VALUES ('b', 1);
--> {"k": "b", "v": 1, "name": "b"}
--> {"k": null, "v": null, "name": "a"}
DELETE FROM names WHERE name = 'a';
INSERT INTO s VALUES ('c', 2);
--> {"k": null, "v": null, "name": "b"}
