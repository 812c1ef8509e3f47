-- Texts that differ only after a long common start are still told apart.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (url VARCHAR);
SELECT url
FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY url) AS rn FROM s)
WHERE rn = 1;
INSERT INTO s VALUES ('https://example.com/m'), ('https://example.com/z'), ('https://example.com/a');
--> {"url": "https://example.com/m"}
--> {"$op": "-", "url": "https://example.com/m"}
--> {"url": "https://example.com/a"}
