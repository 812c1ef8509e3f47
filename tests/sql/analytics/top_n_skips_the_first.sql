-- A range of ranks that starts past the first shows a row once it is pushed down into it.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (id INT, n INT);
SELECT id
FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY n) AS rn FROM s)
WHERE rn = 2;
INSERT INTO s VALUES (1, 5);
INSERT INTO s VALUES (2, 4);
--> {"id": 1}
INSERT INTO s VALUES (3, 3);
--> {"$op": "-", "id": 1}
--> {"id": 2}
