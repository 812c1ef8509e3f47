-- Two queries that one event sets off insert two bundles.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (v int);
from S select v insert into X;
from S select v * 10 as v insert into X;
from X select sum(v) as s;
INSERT INTO S VALUES (1), (2);
--> {"s": 1}
--> {"s": 11}
--> {"s": 13}
--> {"s": 33}
