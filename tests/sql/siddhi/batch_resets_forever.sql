-- The reset of a batch empties maxForever too.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (v int);
from S#window.lengthBatch(2) select maxForever(v) as most;
INSERT INTO S VALUES (9), (1), (2), (3);
--> {"most": 9}
--> {"most": 3}
