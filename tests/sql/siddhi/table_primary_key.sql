-- An insert that repeats a primary key is dropped, and the query goes on.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (k int, v int);
@PrimaryKey('k') @Index('v') define table T (k int, v int);
from S insert into T;
INSERT INTO S VALUES (1, 10), (1, 20), (2, 30);
SELECT * FROM T;
--> {"k": 1, "v": 10}
--> {"k": 2, "v": 30}
