-- Each selected row acts on all the rows that match, and sees what the earlier ones did.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream Add (k string, n int);
define stream Put (k string, n int);
define stream Drop (least int);
define table T (k string, n int);
from Add#window.lengthBatch(3) update or insert into T set T.n = T.n + n on T.k == k;
from Put update T on T.k == k;
from Drop#window.length(1) delete T for expired events on T.n >= least;
INSERT INTO T VALUES ('b', 1), ('b', 2);
INSERT INTO Add VALUES ('a', 1), ('b', 10), ('a', 2);
SELECT * FROM T;
--> {"k": "b", "n": 11}
--> {"k": "b", "n": 12}
--> {"k": "a", "n": 3}
INSERT INTO Put VALUES ('a', 7), ('z', 9);
INSERT INTO Drop VALUES (10), (0);
SELECT * FROM T;
--> {"k": "a", "n": 7}
