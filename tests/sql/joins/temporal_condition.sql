-- What is not the versions' key is tested on the current version alone, never on an older one.
-- source: Weir's specification, derived
CREATE STREAM changes (id INT, tier VARCHAR, t BIGINT, WATERMARK FOR t AS t);
CREATE STREAM stays (id INT, tier VARCHAR, t BIGINT, WATERMARK FOR t AS t);
CREATE VIEW tiers AS
SELECT id, tier FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY t DESC) AS rn FROM changes) WHERE rn = 1;
SELECT s.t FROM stays s JOIN tiers FOR SYSTEM_TIME AS OF s.t v ON s.id = v.id AND s.tier = v.tier;
INSERT INTO changes VALUES (1, 'gold', 0), (1, 'tin', 10), (2, 'tin', 99);
INSERT INTO stays VALUES (1, 'gold', 9), (1, 'gold', 10), (1, 'tin', 11);
--> {"t": 9}
--> {"t": 11}
