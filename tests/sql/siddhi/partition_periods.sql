-- Each key has boundaries and periods of its own, from its first event.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (k string, v int);
partition with (k of S) begin
  from S#window.timeBatch(1 sec) select k, sum(v) as s; from S[v > 1]
  select k, v output last every 2 sec; end;
ADVANCE CLOCK TO 100;
INSERT INTO S VALUES ('a', 1);
ADVANCE CLOCK TO 500;
INSERT INTO S VALUES ('b', 2), ('a', 4);
ADVANCE CLOCK TO 1100;
--> {"k": "a", "s": 5}
ADVANCE CLOCK TO 1500;
--> {"k": "b", "s": 2}
ADVANCE CLOCK TO 2100;
--> {"k": "a", "v": 4}
ADVANCE CLOCK TO 2500;
--> {"k": "b", "v": 2}
