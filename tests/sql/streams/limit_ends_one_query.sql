-- LIMIT ends its query, which then cannot fail, and the others go on.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (n INT);
SELECT 6 / n AS q FROM s LIMIT 2;
SELECT n FROM s WHERE n = 0;
INSERT INTO s VALUES (1), (2), (0);
--> {"q": 6}
--> {"q": 3}
--> {"n": 0}
