-- Logic has two values: a comparison with null is false, but for !=.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (x int, y int, b bool, s string);
from S select x > 1 as gt, x == y as eq, x != y as ne, not (x > 1) as ngt, not b as nb,
  b and true as both, b or x == 2 as either, x is null as missing, s == "a" && true as text;
INSERT INTO S VALUES (NULL, NULL, NULL, NULL);
--> {"gt": false, "eq": false, "ne": true, "ngt": true, "nb": true, "both": false, "either": false, "missing": true, "text": false}
INSERT INTO S VALUES (2, 2, true, 'a');
--> {"gt": true, "eq": true, "ne": false, "ngt": false, "nb": false, "both": true, "either": true, "missing": false, "text": true}
from S[s < 'b'];
--> error: only by == and !=
