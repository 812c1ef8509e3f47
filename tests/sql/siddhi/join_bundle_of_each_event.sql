-- The select clause takes each event's pairs alone, and a later query takes all its rows together.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream L (a int);
define stream R (b int);
from L#window.length(1) join R#window.length(2) select sum(a) as s return all events;
from L#window.length(1) join R#window.length(2) select a insert all events into Pairs;
from Pairs select count() as n;
INSERT INTO R VALUES (10), (20);
INSERT INTO L VALUES (1);
--> {"s": 2}
--> {"n": 2}
INSERT INTO L VALUES (3);
--> {"$op": "-", "s": null}
--> {"s": 6}
--> {"n": 6}
