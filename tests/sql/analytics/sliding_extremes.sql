-- MIN and MAX follow a frame through repeats and NULLs.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (t BIGINT, n BIGINT, WATERMARK FOR t AS t);
SELECT MIN(n) OVER w AS low, MAX(n) OVER w AS high FROM s WINDOW w AS (ORDER BY t ROWS 1 PRECEDING);
INSERT INTO s VALUES (1, 5), (2, 5), (3, 1), (4, NULL), (5, NULL), (6, 7);
--> {"low": 5, "high": 5}
--> {"low": 5, "high": 5}
--> {"low": 1, "high": 5}
--> {"low": 1, "high": 1}
--> {"low": null, "high": null}
--> {"low": 7, "high": 7}
