-- A row whose rank changes is retracted and emitted again; retractions come first.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (id INT, n INT);
SELECT id, rn
FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY n DESC) AS rn FROM s)
WHERE rn <= 2;
INSERT INTO s VALUES (1, 5), (2, 3);
--> {"id": 1, "rn": 1}
--> {"id": 2, "rn": 2}
INSERT INTO s VALUES (3, 9);
--> {"$op": "-", "id": 1, "rn": 1}
--> {"$op": "-", "id": 2, "rn": 2}
--> {"id": 3, "rn": 1}
--> {"id": 1, "rn": 2}
INSERT INTO s VALUES (4, 5);
