-- The side that triggers meets the event itself only if it is the right one.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (v int);
from S#window.length(1) as a unidirectional join S#window.length(1) as b select 'left' as q, a.v as l, b.v as r;
from S#window.length(1) as a join S#window.length(1) as b unidirectional select 'right' as q, a.v as l, b.v as r;
INSERT INTO S VALUES (1), (2);
--> {"q": "right", "l": 1, "r": 1}
--> {"q": "left", "l": 2, "r": 1}
--> {"q": "right", "l": 2, "r": 2}
