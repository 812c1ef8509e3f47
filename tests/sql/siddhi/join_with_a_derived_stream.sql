-- The derived event reaches a later join before its cause does.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (v int);
from S select v * 10 as w insert into X;
from S#window.length(1) join X#window.length(1) select v, w;
INSERT INTO S VALUES (1), (2);
--> {"v": 1, "w": 10}
--> {"v": 1, "w": 20}
--> {"v": 2, "w": 20}
