-- The scalar functions.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (x int, s string, d double);
from S select default(x, 0) as known, coalesce(s, 'none') as text, ifThenElse(x > 1, 'big', 'small') as size,
  maximum(d, 2.5) as top, minimum(d, 2.5, 9.0) as low;
from S select convert(s, 'int') as i, convert(d, 'long') as l, convert(x, 'string') as t,
  convert(s, 'bool') as b, convert(x, 'bool') as one, convert(d, 'string') as u;
INSERT INTO S VALUES (NULL, '12', 3.9);
--> {"known": 0, "text": "12", "size": "small", "top": 3.9, "low": 2.5}
--> {"i": 12, "l": 3, "t": null, "b": false, "one": false, "u": "3.9"}
INSERT INTO S VALUES (1, 'TRUE', 1.0);
--> {"known": 1, "text": "TRUE", "size": "small", "top": 2.5, "low": 1.0}
--> {"i": null, "l": 1, "t": "1", "b": true, "one": true, "u": "1.0"}
