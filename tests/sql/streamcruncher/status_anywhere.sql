-- With no test there are live and dead rows, and a test may stand under NOT or in CASE.
-- source: Weir's specification, derived
SET dialect = 'streamcruncher';
CREATE STREAM s (v INT);
CREATE STREAM t (v INT);
select v, case when $row_status is new then 'new' when $row_status is dead then 'dead' else 'old' end as status
from s (partition store last 2) as p;
select v from t (partition store last 2) as p where not (p.$row_status is new or p.$row_status is dead);
INSERT INTO s VALUES (1), (2);
--> {"v": 1, "status": "new"}
--> {"v": 1, "status": "old"}
--> {"v": 2, "status": "new"}
INSERT INTO s VALUES (3);
--> {"v": 1, "status": "dead"}
--> {"v": 2, "status": "old"}
--> {"v": 3, "status": "new"}
INSERT INTO t VALUES (1), (2), (3);
--> {"v": 1}
--> {"v": 2}
