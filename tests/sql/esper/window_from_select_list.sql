-- A named window can take its columns from a select list. like and regexp read a number as text.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
CREATE STREAM U (k VARCHAR, v INT);
create window W#keepall as select v as code from T;
insert into W select v as code from T;
select * from W(code like '4%' or code regexp '5.3');
INSERT INTO T VALUES ('a', 200);
INSERT INTO T VALUES ('a', 404);
--> {"code": 404}
INSERT INTO T VALUES ('a', 503);
--> {"code": 503}
