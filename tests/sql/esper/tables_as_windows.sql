-- A table is joined and subqueried like a named window.
-- source: Weir's specification, derived
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR);
CREATE TABLE Limits (k VARCHAR, top INT, PRIMARY KEY (k));
INSERT INTO Limits VALUES ('a', 1);
select l.top as joined from T t unidirectional, Limits l where t.k = l.k;
select (select top from Limits where k = t.k) as found from T t;
UPDATE Limits SET top = 2;
INSERT INTO T VALUES ('a');
--> {"joined": 2}
--> {"found": 2}
