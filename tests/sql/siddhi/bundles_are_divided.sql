-- A partition keeps neighbours of one key together, and a self-join takes one event at a time.
-- source: Weir's specification, derived
SET dialect = 'siddhi';
define stream S (k string, v int);
from S#window.lengthBatch(4) insert into Batch;
partition with (k of Batch) begin from Batch select k, sum(v) as s; end;
from Batch[k == 'a']#window.length(1) as x join Batch[k == 'a']#window.length(1) as y select x.v as l, y.v as r;
INSERT INTO S VALUES ('a', 1), ('a', 2), ('b', 4), ('a', 8);
--> {"k": "a", "s": 3}
--> {"k": "b", "s": 4}
--> {"k": "a", "s": 11}
--> {"l": 1, "r": 1}
--> {"l": 2, "r": 1}
--> {"l": 2, "r": 2}
--> {"l": 8, "r": 2}
--> {"l": 8, "r": 8}
