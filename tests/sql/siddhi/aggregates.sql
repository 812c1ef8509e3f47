-- Aggregates skip nulls, but for the counts; the Forever ones ignore expiry.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (v int);
from S#window.time(1 sec)
select count() as n, sum(v) as s, min(v) as lo, stdDev(v) as sd, distinctCount(v) as d, minForever(v) as least, maxForever(v) as most
return all events;
INSERT INTO S VALUES (1), (NULL), (3);
--> {"n": 1, "s": 1, "lo": 1, "sd": 0.0, "d": 1, "least": 1, "most": 1}
--> {"n": 2, "s": 1, "lo": 1, "sd": 0.0, "d": 2, "least": 1, "most": 1}
--> {"n": 3, "s": 4, "lo": 1, "sd": 1.0, "d": 3, "least": 1, "most": 3}
ADVANCE CLOCK TO 1000;
--> {"$op": "-", "n": 0, "s": null, "lo": null, "sd": null, "d": 0, "least": 1, "most": 3}
INSERT INTO S VALUES (2);
--> {"n": 1, "s": 2, "lo": 2, "sd": 0.0, "d": 1, "least": 1, "most": 3}
