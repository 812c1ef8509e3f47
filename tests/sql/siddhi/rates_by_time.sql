-- Periods count from the query's creation, and a row made at the end of one is in the next.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
ADVANCE CLOCK TO 300;
define stream S (v int);
from S#window.time(500) select v output all every 1 sec return all events;
ADVANCE CLOCK TO 800;
INSERT INTO S VALUES (1);
ADVANCE CLOCK TO 1300;
--> {"v": 1}
ADVANCE CLOCK TO 2300;
--> {"$op": "-", "v": 1}
