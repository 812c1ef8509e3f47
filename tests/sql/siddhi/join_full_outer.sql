-- A padded row has its event's sign, and is never corrected.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream L (a int);
define stream R (b int);
from L#window.length(1) full outer join R#window.length(1) on a == b return all events;
INSERT INTO L VALUES (1);
--> {"a": 1, "b": null}
INSERT INTO R VALUES (1);
--> {"a": 1, "b": 1}
INSERT INTO R VALUES (2);
--> {"$op": "-", "a": 1, "b": 1}
--> {"a": null, "b": 2}
INSERT INTO L VALUES (NULL);
--> {"$op": "-", "a": 1, "b": null}
--> {"a": null, "b": null}
