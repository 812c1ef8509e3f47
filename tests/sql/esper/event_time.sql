-- A stream's watermark is the clock of its windows, its output rates and current_timestamp.
-- source: Weir's specification, derived
SET dialect = 'esper';
CREATE STREAM T (ts BIGINT, v INT, WATERMARK FOR ts AS ts - 0);
select current_timestamp as fired, sum(v) as total from T#time(1500 msec) output last every 2 events;
INSERT INTO T VALUES (100, 1), (200, 2);
--> {"fired": 200, "total": 3}
select current_timestamp as tick, count(*) as n from T#time(1500 msec) having count(*) > 0 output snapshot every 1 sec;
INSERT INTO T VALUES (300, 4);
INSERT INTO T VALUES (1300, 8);
--> {"tick": 1300, "n": 1}
--> {"fired": 1300, "total": 15}
