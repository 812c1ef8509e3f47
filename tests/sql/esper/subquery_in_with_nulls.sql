-- A null among the values makes a miss unknown.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (v INT);
CREATE STREAM S (v INT);
select v in (select v from S#keepall) as is_in, v not in (select v from S#keepall) as not_in from T;
INSERT INTO S VALUES (2);
INSERT INTO S VALUES (NULL);
INSERT INTO T VALUES (2);
--> {"is_in": true, "not_in": false}
INSERT INTO T VALUES (5);
--> {"is_in": null, "not_in": null}
