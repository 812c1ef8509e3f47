-- An event is processed once for each range that it matches, even under one label.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (v int);
partition with (v > 0 as 'x' or v > 5 as 'x' or v > 8 as 'y' of S) begin
  from S select count() as n; end;
INSERT INTO S VALUES (0), (1);
--> {"n": 1}
INSERT INTO S VALUES (9);
--> {"n": 2}
--> {"n": 3}
--> {"n": 1}
