-- An event sees a window as it stands, itself included, and an empty one counts 0.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM spends (card VARCHAR, amount INT);
CREATE STREAM bans (card VARCHAR);
SELECT amount,
       (SELECT SUM(amount) FROM spends [RANGE 10 SECONDS] h WHERE h.card = s.card) AS recent,
       (SELECT COUNT(*) FROM bans [RANGE 5 SECONDS]) AS bans,
       card IN (SELECT card FROM bans [RANGE 5 SECONDS]) AS banned
FROM spends s;
INSERT INTO spends VALUES ('a', 1), ('b', 2);
--> {"amount": 1, "recent": 1, "bans": 0, "banned": false}
--> {"amount": 2, "recent": 2, "bans": 0, "banned": false}
ADVANCE CLOCK TO 4000;
INSERT INTO bans VALUES ('a');
INSERT INTO spends VALUES ('a', 4);
--> {"amount": 4, "recent": 5, "bans": 1, "banned": true}
ADVANCE CLOCK TO 10000;
INSERT INTO spends VALUES ('a', 8);
--> {"amount": 8, "recent": 12, "bans": 0, "banned": false}
SELECT * FROM spends [ROWS 1] WHERE card IN (SELECT card FROM bans [ROWS 1]);
--> error: only by events as they arrive
