-- What a snapshot gives follows from the window, the aggregates and the groups.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (k string, v int);
from S select 'latest' as q, v group by k output snapshot every 1 sec;
from S#window.time(1500) select 'groups' as q, v, sum(v) as s group by k output snapshot every 1 sec;
from S#window.time(1500) select sum(v) as total output snapshot every 1 sec;
from S#window.length(2) select 'events' as q, v, sum(v) as s output snapshot every 1 sec return all events;
ADVANCE CLOCK TO 1000;
INSERT INTO S VALUES ('a', 1), ('b', 2), ('a', 4);
ADVANCE CLOCK TO 2000;
--> {"q": "latest", "v": 4}
--> {"q": "latest", "v": 2}
--> {"q": "groups", "v": 1, "s": 5}
--> {"q": "groups", "v": 2, "s": 2}
--> {"total": 7}
--> {"q": "events", "v": 2, "s": 6}
--> {"q": "events", "v": 4, "s": 6}
ADVANCE CLOCK TO 3000;
--> {"q": "latest", "v": 4}
--> {"q": "latest", "v": 2}
--> {"q": "events", "v": 2, "s": 6}
--> {"q": "events", "v": 4, "s": 6}
