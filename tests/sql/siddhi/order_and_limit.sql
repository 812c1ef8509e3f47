-- Order, offset and limit act on what is left of one bundle.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (k string, v int);
from S#window.lengthBatch(4) select k, sum(v) as s group by k order by s desc, k limit 2 offset 1;
from S#window.lengthBatch(4) select k, v group by k;
INSERT INTO S VALUES ('a', 1), ('c', 3), ('b', 3), ('a', 8);
--> {"k": "b", "s": 3}
--> {"k": "c", "s": 3}
--> {"k": "a", "v": 8}
--> {"k": "c", "v": 3}
--> {"k": "b", "v": 3}
