-- A key names declared columns.
-- source: Weir's specification, derived
-- compare: ordered
CREATE TABLE t (id INT, PRIMARY KEY (di));
--> error: column "di" does not exist in table "t"
