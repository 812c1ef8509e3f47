-- An event with no window joins as current, then as expired, and leaves no trace.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream L (k int);
define stream R (k int, v int);
from L join R#window.length(5) on L.k == R.k select v return all events;
from L join R#window.length(5) on L.k == R.k select sum(v) as s;
INSERT INTO L VALUES (1);
INSERT INTO R VALUES (1, 10), (1, 20), (NULL, 5);
INSERT INTO L VALUES (1), (NULL);
--> {"v": 10}
--> {"v": 20}
--> {"$op": "-", "v": 10}
--> {"$op": "-", "v": 20}
--> {"s": 30}
INSERT INTO L VALUES (1);
--> {"v": 10}
--> {"v": 20}
--> {"$op": "-", "v": 10}
--> {"$op": "-", "v": 20}
--> {"s": 30}
