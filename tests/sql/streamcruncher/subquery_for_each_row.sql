-- A subquery of any form may name the outer query, and so may one inside it or in HAVING.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM parcels (kilos INT);
CREATE STREAM orders (band VARCHAR);
CREATE TABLE bands (name VARCHAR, least INT);
INSERT INTO bands VALUES ('light', 1), ('heavy', 2);
select (select name from bands where least <= kilos order by least desc limit 1) as band,
  (select count(*) from bands where least > kilos) as above,
  (select count(*) from bands a join bands b on a.least + b.least = p.kilos) as pairs,
  (select name from bands where exists (select * from bands b
     where b.least = kilos and b.name <> bands.name)) as other
from parcels (partition store last 3) as p where p.$row_status is new;
INSERT INTO parcels VALUES (0), (1), (3);
--> {"band": null, "above": 2, "pairs": 0, "other": null}
--> {"band": "light", "above": 1, "pairs": 0, "other": "heavy"}
--> {"band": "heavy", "above": 0, "pairs": 2, "other": null}
select band from orders (partition store last 3) as o where o.$row_status is not dead
group by band having count(*) > (select least from bands where name = o.band);
INSERT INTO orders VALUES ('light'), ('heavy'), ('light');
--> {"band": "light"}
