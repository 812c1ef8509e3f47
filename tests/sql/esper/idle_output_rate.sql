-- Periods with nothing to give cost nothing, however many pass.
-- source: Weir's specification, derived
SET dialect = 'esper';
CREATE STREAM T (v INT);
select v from T#time(2 msec) output snapshot every 1 msec;
INSERT INTO T VALUES (1);
ADVANCE CLOCK TO 200000000000000;
--> {"v": 1}
INSERT INTO T VALUES (2);
ADVANCE CLOCK TO 200000000000001;
--> {"v": 2}
