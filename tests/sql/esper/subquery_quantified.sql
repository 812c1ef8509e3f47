-- in, any and all follow SQL's rules for nulls and empty sets.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (v INT);
CREATE STREAM S (v INT);
select v in (select v from S#keepall) as is_in, v not in (select v from S#keepall) as not_in,
       v > any (select v from S#keepall) as above_any, v >= all (select v from S#keepall) as above_all,
       v != some (select v from S#keepall) as differs, v = all (select v from S#keepall) as same
  from T;
INSERT INTO T VALUES (1);
--> {"is_in": false, "not_in": true, "above_any": false, "above_all": true, "differs": false, "same": true}
INSERT INTO S VALUES (2);
INSERT INTO T VALUES (2);
--> {"is_in": true, "not_in": false, "above_any": false, "above_all": true, "differs": false, "same": true}
INSERT INTO T VALUES (NULL);
--> {"is_in": null, "not_in": null, "above_any": null, "above_all": null, "differs": null, "same": null}
INSERT INTO S VALUES (4);
INSERT INTO T VALUES (3);
--> {"is_in": false, "not_in": true, "above_any": true, "above_all": false, "differs": true, "same": false}
INSERT INTO T VALUES (4);
--> {"is_in": true, "not_in": false, "above_any": true, "above_all": true, "differs": true, "same": false}
