-- An event of a batch keeps its time, and an expired one bears that of its expiry.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (n int);
from S#window.lengthBatch(2) select n, eventTimestamp() as came, currentTimeMillis() as now;
from S[currentTimeMillis() > 150]#window.time(1 sec) select n, eventTimestamp() as at return expired events;
ADVANCE CLOCK TO 100;
INSERT INTO S VALUES (1);
ADVANCE CLOCK TO 200;
INSERT INTO S VALUES (2);
--> {"n": 1, "came": 100, "now": 200}
--> {"n": 2, "came": 200, "now": 200}
ADVANCE CLOCK TO 5000;
--> {"$op": "-", "n": 2, "at": 1200}
