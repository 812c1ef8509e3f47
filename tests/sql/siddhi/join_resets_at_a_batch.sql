-- A batch empties the aggregates even if its predecessor's partners have gone.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (k int);
define table T (k int, v int);
from S#window.lengthBatch(1) join T on S.k == T.k select sum(v) as s;
INSERT INTO T VALUES (1, 5), (2, 7);
INSERT INTO S VALUES (1);
--> {"s": 5}
DELETE FROM T WHERE k = 1;
INSERT INTO S VALUES (2);
--> {"s": 7}
