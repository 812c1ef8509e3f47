-- With a last argument of true, events pass at once and still expire by batch.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (v int);
define stream T (v int);
from S#window.lengthBatch(2, true) select v return all events;
from T#window.timeBatch(1 sec, 0, true) select sum(v) as s return all events;
INSERT INTO S VALUES (1), (2);
--> {"v": 1}
--> {"v": 2}
INSERT INTO S VALUES (3);
--> {"$op": "-", "v": 1}
--> {"$op": "-", "v": 2}
--> {"v": 3}
ADVANCE CLOCK TO 400;
INSERT INTO T VALUES (1), (2);
--> {"s": 1}
--> {"s": 3}
ADVANCE CLOCK TO 1000;
--> {"$op": "-", "s": null}
INSERT INTO T VALUES (4);
--> {"s": 4}
