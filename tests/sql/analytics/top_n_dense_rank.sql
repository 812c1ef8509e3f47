-- DENSE_RANK counts different values, however many rows have each.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (id INT, n INT);
SELECT id
FROM (SELECT *, DENSE_RANK() OVER (ORDER BY n) AS rn FROM s)
WHERE rn <= 2;
INSERT INTO s VALUES (1, 3), (2, 3), (3, 4), (4, 3), (5, 5);
--> {"id": 1}
--> {"id": 2}
--> {"id": 3}
--> {"id": 4}
INSERT INTO s VALUES (6, 1);
--> {"$op": "-", "id": 3}
--> {"id": 6}
