-- The rows that one bundle inserts are one bundle for a reader, unless it makes batches.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (v int);
from S#window.lengthBatch(4) insert into X;
from X select 'none' as q, sum(v) as s;
from X#window.length(2) select 'sliding' as q, sum(v) as s;
from X#window.lengthBatch(2) select 'batch' as q, sum(v) as s;
INSERT INTO S VALUES (1), (2), (4), (8);
--> {"q": "none", "s": 15}
--> {"q": "sliding", "s": 12}
--> {"q": "batch", "s": 3}
--> {"q": "batch", "s": 12}
