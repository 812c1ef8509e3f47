-- Only its job writes a materialized view.
-- source: Weir's specification, derived
-- compare: ordered
CREATE MATERIALIZED VIEW v AS SELECT 1 AS n;
DELETE FROM v;
--> error: cannot write to materialized view "v"
