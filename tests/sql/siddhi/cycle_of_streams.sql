-- Streams cannot feed one another.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (v int);
from S insert into X;
from X[v < 3] insert into S;
--> error: cycle
