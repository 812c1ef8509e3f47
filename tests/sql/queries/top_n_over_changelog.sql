-- When the leader falls back the next best moves up, and an update of the leader does not flicker.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM points (team VARCHAR, n INT);
SELECT team, SUM(n) AS total FROM points GROUP BY team ORDER BY total DESC LIMIT 1;
INSERT INTO points VALUES ('a', 5), ('b', 3), ('a', 1);
--> {"team": "a", "total": 5}
--> {"$op": "-", "team": "a", "total": 5}
--> {"team": "a", "total": 6}
INSERT INTO points VALUES ('a', -4);
--> {"$op": "-", "team": "a", "total": 6}
--> {"team": "b", "total": 3}
