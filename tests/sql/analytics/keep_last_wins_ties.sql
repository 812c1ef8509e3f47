-- In keeping the last row, the later of two with one time wins.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (t BIGINT, n BIGINT, WATERMARK FOR t AS t);
SELECT n
FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY t DESC) AS rn FROM s)
WHERE rn = 1;
INSERT INTO s VALUES (5, 1), (5, 2);
--> {"n": 1}
--> {"$op": "-", "n": 1}
--> {"n": 2}
