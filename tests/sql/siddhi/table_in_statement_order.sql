-- A query sees the writes of those defined before it, for the same event.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (k int);
define table T (k int);
from S select 'before' as q, T.k == k in T as known;
from S[not (T.k == k in T)] insert into T;
from S join T on S.k == T.k select 'after' as q, count() as n;
INSERT INTO S VALUES (1), (1);
--> {"q": "before", "known": false}
--> {"q": "after", "n": 1}
--> {"q": "before", "known": true}
--> {"q": "after", "n": 1}
