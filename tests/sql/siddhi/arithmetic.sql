-- Arithmetic keeps the widest type, truncates, and gives null for a division by zero.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (i int, l long, f float, d double);
define stream Typed (a int, b long, c float, e double, t long);
from S select i + 1 as a, i * 2L as b, l * 1.5f as c, f + 1.5 as e, 1 min 30 sec as t insert into Typed;
from Typed return;
from S select i / 2 as q, i % 2 as r, i / 0 as z, d / 0.0 as dz, d % 0 as rz, -i as n, 1 + 2 * 3 - 4 as p;
INSERT INTO S VALUES (-7, 4, 0.25, 1.0);
--> {"a": -6, "b": -14, "c": 6.0, "e": 1.75, "t": 90000}
--> {"q": -3, "r": -1, "z": null, "dz": null, "rz": null, "n": 7, "p": 3}
INSERT INTO S VALUES (NULL, NULL, NULL, NULL);
--> {"a": null, "b": null, "c": null, "e": null, "t": 90000}
--> {"q": null, "r": null, "z": null, "dz": null, "rz": null, "n": null, "p": 3}
INSERT INTO S VALUES (2147483647, 1, 1, 1);
--> error: overflow
