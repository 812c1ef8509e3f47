-- Replacing or dropping a name affects only later queries, and SHOW lists the names in order.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM b (n INT);
CREATE STREAM a (n INT);
CREATE STREAM IF NOT EXISTS a (other VARCHAR);
CREATE VIEW v AS SELECT n + 1 AS m FROM a;
SELECT m FROM v;
CREATE OR REPLACE VIEW v(k) AS SELECT n * 100 FROM a;
SELECT k FROM v;
DROP VIEW v;
DROP VIEW IF EXISTS v;
INSERT INTO a VALUES (1);
--> {"m": 2}
--> {"k": 100}
SHOW STREAMS;
--> {"name": "a"}
--> {"name": "b"}
SHOW VIEWS;
DROP VIEW a;
--> error: "a" is a stream, not a view
