-- All keys share a table.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (k string);
define table T (k string);
partition with (k of S) begin
  from S insert into T; from S join T select S.k, count() as n; end;
INSERT INTO S VALUES ('a'), ('b'), ('a');
--> {"k": "a", "n": 1}
--> {"k": "b", "n": 2}
--> {"k": "a", "n": 3}
