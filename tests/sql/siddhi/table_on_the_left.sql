-- A table never triggers, on either side, and an outer join pads only the stream.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (k int);
define table T (id int, v int);
from T full outer join S on id == k select k, v;
INSERT INTO T VALUES (1, 10), (3, 30);
INSERT INTO S VALUES (1), (2);
--> {"k": 1, "v": 10}
--> {"k": 2, "v": null}
