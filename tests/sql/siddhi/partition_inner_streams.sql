-- Each block has its own inner streams, and its queries are named jobs.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream S (k string, v int);
@info(name = 'sums') partition with (k of S) begin
  from S select v insert into #X; from #X select sum(v) as s; end;
partition with (v of S) begin
  @info(name = 'copy') from S select k insert into #X; @info(name = 'counts') from #X select count() as n end;
INSERT INTO S VALUES ('a', 1), ('a', 2), ('b', 2);
--> {"s": 1}
--> {"n": 1}
--> {"s": 3}
--> {"n": 1}
--> {"s": 2}
--> {"n": 2}
SHOW JOBS;
--> {"name": "copy"}
--> {"name": "counts"}
--> {"name": "sums"}
--> {"name": "sums_2"}
from #X;
--> error: only inside a partition
