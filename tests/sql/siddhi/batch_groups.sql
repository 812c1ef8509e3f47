-- A batch gives each group's last running row that passes, in the place of its first.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (k string, v int);
from S#window.lengthBatch(3) select 'having' as q, sum(v) as s having s < 5;
from S#window.lengthBatch(3) select k, sum(v) as s, count() as n group by k return all events;
INSERT INTO S VALUES ('a', 1), (NULL, 2), ('a', 4);
--> {"q": "having", "s": 3}
--> {"k": "a", "s": 5, "n": 2}
--> {"k": null, "s": 2, "n": 1}
INSERT INTO S VALUES ('c', 7), ('c', 1), ('a', 1);
--> {"k": "a", "s": 1, "n": 1}
--> {"$op": "-", "k": null, "s": null, "n": 0}
--> {"k": "c", "s": 8, "n": 2}
