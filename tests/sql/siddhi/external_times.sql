-- A late event queues behind the others, or joins the open batch.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (ts long, v int);
from S#window.externalTime(ts, 10) select v return expired events;
from S#window.externalTimeBatch(ts, 10, 0) select sum(v) as s;
INSERT INTO S VALUES (5, 1), (0, 2);
INSERT INTO S VALUES (12, 4);
--> {"s": 3}
INSERT INTO S VALUES (15, 8);
--> {"$op": "-", "v": 1}
--> {"$op": "-", "v": 2}
INSERT INTO S VALUES (3, 16);
INSERT INTO S VALUES (47, 32);
--> {"$op": "-", "v": 4}
--> {"$op": "-", "v": 8}
--> {"$op": "-", "v": 16}
--> {"s": 28}
INSERT INTO S VALUES (50, 64);
--> {"s": 32}
