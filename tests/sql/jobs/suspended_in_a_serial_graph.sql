-- A suspended job holds its events back while the others run one tick a step.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (k int);
define table T (k int, n int);
@info(name = 'tally') from S select k, 1 as n update or insert into T set T.n = T.n + 1 on T.k == k;
from S join T on S.k == T.k select n;
INSERT INTO S VALUES (1);
--> {"n": 1}
ALTER JOB tally SUSPEND;
INSERT INTO S VALUES (1), (1);
--> {"n": 1}
--> {"n": 1}
ALTER JOB tally RESUME;
INSERT INTO S VALUES (1);
--> {"n": 4}
DROP TABLE T;
INSERT INTO S VALUES (1);
--> {"n": 5}
