-- The selected names and types must equal those of an existing stream.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (v int);
define stream X (v long);
from S select v + 1 as v insert into X;
--> error: has "v long" where the query selects "v int"
