-- With a stateTtl, output all stops repeating a group that has been untouched for that long.
-- source: Weir's specification, derived
SET state_ttl = '1500ms';
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR);
select k, count(*) as n from T group by k output all every 1 sec;
INSERT INTO T VALUES ('a');
ADVANCE CLOCK TO 1000;
--> {"k": "a", "n": 1}
INSERT INTO T VALUES ('b');
ADVANCE CLOCK TO 2000;
--> {"k": "b", "n": 1}
ADVANCE CLOCK TO 9000;
