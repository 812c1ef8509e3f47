-- A player's new score replaces the old, and a row that loses at once is never seen.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM scores (player VARCHAR, points INT);
SELECT * FROM scores [UNIQUE player HIGHEST 2 BY points];
INSERT INTO scores VALUES ('ann', 5), ('bob', 7), ('cy', 5), ('di', NULL);
--> {"player": "ann", "points": 5}
--> {"player": "bob", "points": 7}
INSERT INTO scores VALUES ('bob', 1);
--> {"$op": "-", "player": "bob", "points": 7}
--> {"player": "bob", "points": 1}
INSERT INTO scores VALUES ('a name that is not short', 9);
--> {"$op": "-", "player": "bob", "points": 1}
--> {"player": "a name that is not short", "points": 9}
