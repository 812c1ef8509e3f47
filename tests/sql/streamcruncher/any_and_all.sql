-- Comparisons with ANY and ALL follow SQL's rules for NULL and for no rows.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM s (v INT);
CREATE TABLE marks (mark INT);
select v > all (select mark from marks) as tops, v > any (select mark from marks) as beats
from s (partition store latest 1) as p where $row_status is new;
INSERT INTO s VALUES (NULL);
--> {"tops": true, "beats": false}
INSERT INTO marks VALUES (2), (4);
INSERT INTO s VALUES (3);
--> {"tops": false, "beats": true}
INSERT INTO marks VALUES (NULL);
INSERT INTO s VALUES (5), (1);
--> {"tops": null, "beats": true}
--> {"tops": false, "beats": null}
