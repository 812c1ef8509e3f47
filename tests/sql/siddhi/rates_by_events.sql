-- Rates count rows, and first counts each group by itself.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (k string, v int);
from S select 'all' as q, v output every 3 events;
from S select 'first' as q, v group by k output first every 2 events;
from S select 'last' as q, v group by k output last every 3 events;
INSERT INTO S VALUES ('a', 1), ('b', 2);
--> {"q": "first", "v": 1}
--> {"q": "first", "v": 2}
INSERT INTO S VALUES ('a', 3);
--> {"q": "all", "v": 1}
--> {"q": "all", "v": 2}
--> {"q": "all", "v": 3}
--> {"q": "last", "v": 3}
--> {"q": "last", "v": 2}
INSERT INTO S VALUES ('a', 4);
--> {"q": "first", "v": 4}
