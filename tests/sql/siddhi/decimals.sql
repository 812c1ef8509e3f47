-- A DECIMAL stays exact, and a literal beside it is one too.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
CREATE STREAM S (price DECIMAL(12, 2));
from S[price > 0.1]#window.length(2) select sum(price) as total, price * 1.10 as gross;
INSERT INTO S VALUES (0.10), (0.20), (0.70);
--> {"total": {"$exact":"0.20"}, "gross": {"$exact":"0.2200"}}
--> {"total": {"$exact":"0.90"}, "gross": {"$exact":"0.7700"}}
