-- A partition that outlives the TTL is forgotten without a retraction.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (id INT, n INT);
SET state_ttl = '1s';
SELECT id, n
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY n DESC) AS rn FROM s)
WHERE rn = 1;
INSERT INTO s VALUES (1, 9), (2, 9);
--> {"id": 1, "n": 9}
--> {"id": 2, "n": 9}
ADVANCE CLOCK TO 600;
INSERT INTO s VALUES (2, 1);
ADVANCE CLOCK TO 1000;
INSERT INTO s VALUES (1, 2), (2, 2);
--> {"id": 1, "n": 2}
SELECT keys_expired FROM sys.jobs;
--> {"keys_expired": 1}
