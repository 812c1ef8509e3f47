-- The setting state_ttl applies to the queries that start while it is set.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
CREATE STREAM copies (n INT);
SET state_ttl = '1s';
SELECT DISTINCT n AS forgetful FROM s;
SET state_ttl = 'off';
SELECT DISTINCT n AS faithful FROM s;
INSERT INTO s VALUES (1);
--> {"forgetful": 1}
--> {"faithful": 1}
ADVANCE CLOCK TO 1000;
INSERT INTO s VALUES (1);
--> {"forgetful": 1}
