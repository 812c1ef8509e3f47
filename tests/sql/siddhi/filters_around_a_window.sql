-- An event that fails an earlier filter takes no place; one that fails a later one does.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (v int);
from S[v > 0][v < 9]#window.length(1) select 'before' as q, v return expired events;
from S#window.length(1)[v > 0] select 'after' as q, v return expired events;
INSERT INTO S VALUES (1), (-1);
--> {"$op": "-", "q": "after", "v": 1}
INSERT INTO S VALUES (2);
--> {"$op": "-", "q": "before", "v": 1}
