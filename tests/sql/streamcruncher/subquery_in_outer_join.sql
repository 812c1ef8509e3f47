-- The ON of an outer join may have a subquery, which is read as it stands in each cycle.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM orders (item VARCHAR);
CREATE STREAM openings (opened INT);
CREATE TABLE stock (stocked VARCHAR, depot INT);
INSERT INTO stock VALUES ('nut', 1), ('bolt', 2);
select item, depot
from orders (partition store last 2) as o left outer join stock on item = stocked and depot in
  (select opened from openings (partition store last 1) as d where d.$row_status is not dead)
where o.$row_status is new;
INSERT INTO orders VALUES ('nut');
--> {"item": "nut", "depot": null}
INSERT INTO openings VALUES (1);
INSERT INTO orders VALUES ('nut'), ('bolt');
--> {"item": "nut", "depot": 1}
--> {"item": "bolt", "depot": null}
