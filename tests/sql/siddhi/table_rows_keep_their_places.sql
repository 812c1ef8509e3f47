-- An updated row is still the oldest.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream Put (k string, n int);
define stream Ask (id int);
define table T (k string, n int);
from Put update T on T.k == k;
from Ask join T select k, n;
INSERT INTO T VALUES ('a', 1), ('b', 2);
INSERT INTO Put VALUES ('a', 3);
INSERT INTO Ask VALUES (1);
--> {"k": "a", "n": 3}
--> {"k": "b", "n": 2}
