-- The kind picks rows before the last of each group is kept.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (v int);
from S#window.length(2) select 'all' as q, sum(v) as s return all events;
from S#window.length(2) select 'expired' as q, sum(v) as s return expired events;
from S select 'none' as q, v return expired events;
from S#window.length(2) select v insert all events into Both;
from Both select 'both' as q, v;
INSERT INTO S VALUES (1), (2);
--> {"q": "all", "s": 1}
--> {"q": "both", "v": 1}
--> {"q": "all", "s": 3}
--> {"q": "both", "v": 2}
INSERT INTO S VALUES (4);
--> {"q": "all", "s": 6}
--> {"$op": "-", "q": "expired", "s": 2}
--> {"q": "both", "v": 1}
--> {"q": "both", "v": 4}
