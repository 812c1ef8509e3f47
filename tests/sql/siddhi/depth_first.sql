-- A reader's output is fully processed before the next reader runs.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (v int);
from S select v insert into X;
from S select 'second' as q, v;
from X select v insert into Y;
from X select 'x' as q, v;
from Y select 'y' as q, v;
INSERT INTO S VALUES (1), (2);
--> {"q": "y", "v": 1}
--> {"q": "x", "v": 1}
--> {"q": "second", "v": 1}
--> {"q": "y", "v": 2}
--> {"q": "x", "v": 2}
--> {"q": "second", "v": 2}
