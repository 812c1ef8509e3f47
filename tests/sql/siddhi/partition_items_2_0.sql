-- Items are alternatives, and a stream to which none applies is dropped.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (a string, b int);
define stream T (a string);
define partition both by S.a, S.b;
define partition any by a;
from S select count() as n partition by both;
from T select 'dropped' as q partition by both;
from T select count() as m partition by any;
INSERT INTO S VALUES ('1', 2), ('2', 2);
--> {"n": 1}
--> {"n": 1}
--> {"n": 2}
--> {"n": 3}
INSERT INTO T VALUES ('x'), ('y'), ('x');
--> {"m": 1}
--> {"m": 1}
--> {"m": 2}
