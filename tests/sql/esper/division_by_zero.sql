-- Dividing integers by zero gives an infinity, but their remainder is an error.
-- source: Weir's specification, derived
SET dialect = 'esper';
CREATE STREAM T (a INT, b INT);
select a / b > 1e308 as is_infinite from T(a = 1);
select a % b from T(a = 2);
INSERT INTO T VALUES (1, 0);
--> {"is_infinite": true}
INSERT INTO T VALUES (2, 0);
--> error: division by zero
