-- When faults are skipped, a duplicate is rejected and the rows after it are written.
-- source: Weir's specification, derived
-- compare: ordered
CREATE TABLE t (id INT, name VARCHAR, PRIMARY KEY (id));
SET on_error = 'skip';
SELECT reason FROM sys.rejected;
INSERT INTO t VALUES (1, 'a'), (1, 'b'), (2, 'c'), (3, 'd');
--> {"reason": "key (1) already exists in table \"t\""}
SELECT LISTAGG(name) AS names FROM t;
--> {"names": "a,c,d"}
