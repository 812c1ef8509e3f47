-- A function that cannot take rows back is given each frame afresh.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (t BIGINT, k VARCHAR, WATERMARK FOR t AS t);
SELECT LISTAGG(k) OVER w AS list, FIRST_VALUE(k) OVER w AS head
FROM s WINDOW w AS (ORDER BY t RANGE 1 PRECEDING);
INSERT INTO s VALUES (1, 'c'), (2, 'b'), (3, 'a');
--> {"list": "c", "head": "c"}
--> {"list": "c,b", "head": "c"}
CLOSE STREAM s;
--> {"list": "b,a", "head": "b"}
