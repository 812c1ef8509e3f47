-- Of the events that sort last, the newest leaves, which may be the arrival.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (id string, a int, b int);
from S#window.sort(2, a, 'desc', b) select id return all events;
INSERT INTO S VALUES ('p', 5, 1), ('q', 3, 1), ('r', 3, 1);
--> {"id": "p"}
--> {"id": "q"}
--> {"id": "r"}
--> {"$op": "-", "id": "r"}
INSERT INTO S VALUES ('s', 3, 0);
--> {"id": "s"}
--> {"$op": "-", "id": "q"}
