-- With a stateTtl, a silent group's count of events is forgotten, so its next row passes.
-- source: Weir's specification, derived
SET state_ttl = '1s';
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
select k, v from T group by k output first every 5 events;
INSERT INTO T VALUES ('a', 1), ('a', 2);
--> {"k": "a", "v": 1}
ADVANCE CLOCK TO 500;
INSERT INTO T VALUES ('a', 3);
ADVANCE CLOCK TO 1500;
INSERT INTO T VALUES ('a', 4);
--> {"k": "a", "v": 4}
