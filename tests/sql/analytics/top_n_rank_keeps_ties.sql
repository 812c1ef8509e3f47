-- RANK keeps all the rows that tie for a place, and they leave together.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (id INT, n INT);
SELECT id, rn
FROM (SELECT *, RANK() OVER (ORDER BY n DESC) AS rn FROM s)
WHERE rn <= 2;
INSERT INTO s VALUES (1, 9), (2, 5), (3, 5), (4, 1);
--> {"id": 1, "rn": 1}
--> {"id": 2, "rn": 2}
--> {"id": 3, "rn": 2}
INSERT INTO s VALUES (5, 9);
--> {"$op": "-", "id": 2, "rn": 2}
--> {"$op": "-", "id": 3, "rn": 2}
--> {"id": 5, "rn": 1}
