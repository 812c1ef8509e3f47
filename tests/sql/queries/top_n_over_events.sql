-- On a stream, ORDER BY with LIMIT is a changelog of the best rows; the earlier of equals stays.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM laps (driver VARCHAR, millis INT);
SELECT driver, millis FROM laps ORDER BY millis LIMIT 2;
INSERT INTO laps VALUES ('ann', 900), ('bob', 800), ('cy', 900);
--> {"driver": "ann", "millis": 900}
--> {"driver": "bob", "millis": 800}
INSERT INTO laps VALUES ('a driver with a long name', 700);
--> {"$op": "-", "driver": "ann", "millis": 900}
--> {"driver": "a driver with a long name", "millis": 700}
