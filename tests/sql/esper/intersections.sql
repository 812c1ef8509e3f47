-- An event leaves once, as soon as either window drops it.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
select irstream v as both_limits from T#time(2 sec)#length(2);
select irstream v as first_for_a_while from T#firstunique(k)#time(2 sec);
INSERT INTO T VALUES ('a', 1);
--> {"both_limits": 1}
--> {"first_for_a_while": 1}
INSERT INTO T VALUES (NULL, 2);
--> {"both_limits": 2}
--> {"first_for_a_while": 2}
ADVANCE CLOCK TO 1000;
INSERT INTO T VALUES (NULL, 3);
--> {"$op": "-", "both_limits": 1}
--> {"both_limits": 3}
ADVANCE CLOCK TO 2000;
--> {"$op": "-", "first_for_a_while": 1}
--> {"$op": "-", "first_for_a_while": 2}
--> {"$op": "-", "both_limits": 2}
INSERT INTO T VALUES ('a', 4);
--> {"both_limits": 4}
--> {"first_for_a_while": 4}
ADVANCE CLOCK TO 5000;
--> {"$op": "-", "both_limits": 3}
--> {"$op": "-", "first_for_a_while": 4}
--> {"$op": "-", "both_limits": 4}
