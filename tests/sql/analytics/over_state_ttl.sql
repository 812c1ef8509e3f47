-- A running count starts again once its partition has outlived the TTL.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (t BIGINT, n BIGINT, WATERMARK FOR t AS t);
SET state_ttl = '1s';
SELECT COUNT(*) OVER (PARTITION BY n ORDER BY t ROWS UNBOUNDED PRECEDING) AS c FROM s;
INSERT INTO s VALUES (1, 7), (2, 7);
--> {"c": 1}
--> {"c": 2}
ADVANCE CLOCK TO 1000;
INSERT INTO s VALUES (3, 7);
--> {"c": 1}
