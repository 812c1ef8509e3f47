-- A query may probe a table that a later query fills from its output.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (k int);
define table Seen (k int);
define stream Fresh (k int);
from Fresh insert into Seen;
from S[not (Seen.k == k in Seen)] insert into Fresh;
from Fresh return;
INSERT INTO S VALUES (1), (2), (1), (2), (3);
--> {"k": 1}
--> {"k": 2}
--> {"k": 3}
