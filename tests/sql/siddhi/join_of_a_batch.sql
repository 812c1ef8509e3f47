-- A batch triggers when it is released, and offers the one that it released last.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream L (a int);
define stream R (b int);
from L#window.lengthBatch(2) join R#window.length(9) select a, b;
from L#window.lengthBatch(2) unidirectional join R#window.length(9) select count() as n;
INSERT INTO L VALUES (1);
INSERT INTO R VALUES (10);
INSERT INTO L VALUES (2), (3);
--> {"a": 1, "b": 10}
--> {"a": 2, "b": 10}
--> {"n": 1}
--> {"n": 2}
INSERT INTO R VALUES (20);
--> {"a": 1, "b": 20}
--> {"a": 2, "b": 20}
INSERT INTO L VALUES (4);
--> {"a": 3, "b": 10}
--> {"a": 3, "b": 20}
--> {"a": 4, "b": 10}
--> {"a": 4, "b": 20}
--> {"n": 2}
--> {"n": 4}
