-- FIRST admits a key again once its row has left.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM alarms (zone VARCHAR, n INT);
SELECT * FROM alarms [PARTITION BY zone FIRST 1 RANGE 1 MINUTE] EMIT INSERTS;
INSERT INTO alarms VALUES ('a', 1), ('a', 2), ('b', 3);
--> {"zone": "a", "n": 1}
--> {"zone": "b", "n": 3}
ADVANCE CLOCK TO 60000;
INSERT INTO alarms VALUES ('a', 4);
--> {"zone": "a", "n": 4}
