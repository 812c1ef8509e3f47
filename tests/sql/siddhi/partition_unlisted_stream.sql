-- An event of a stream that has no key goes to every key that exists.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (k string, v int);
define stream Ask (id int);
partition with (k of S) begin
  from S[v > 0]#window.length(1) right outer join Ask unidirectional select id, v; from Ask
  select count() as n insert into Counts; end;
from Counts select sum(n) as total;
INSERT INTO Ask VALUES (1);
INSERT INTO S VALUES ('a', 1), ('b', 0);
INSERT INTO Ask VALUES (2);
--> {"id": 2, "v": 1}
--> {"id": 2, "v": null}
--> {"total": 1}
--> {"total": 2}
