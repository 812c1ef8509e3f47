-- An event goes through the left side and then the right, each a bundle, and meets itself once.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (v int);
from S#window.length(2) as a join S#window.length(2) as b select a.v as l, b.v as r;
from S#window.length(2) as a join S#window.length(2) as b select count() as n;
INSERT INTO S VALUES (1);
--> {"l": 1, "r": 1}
--> {"n": 1}
INSERT INTO S VALUES (2);
--> {"l": 2, "r": 1}
--> {"l": 1, "r": 2}
--> {"l": 2, "r": 2}
--> {"n": 2}
--> {"n": 4}
