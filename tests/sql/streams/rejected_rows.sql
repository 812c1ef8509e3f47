-- With on_error = skip, a row at fault goes to sys.rejected in its turn, and the rest go on.
-- source: Weir's specification, derived
-- compare: ordered
SET on_error = 'skip';
CREATE STREAM s (n INT);
SELECT source, position, raw FROM sys.rejected;
SELECT 6 / n AS q FROM s;
INSERT INTO s VALUES (2), (0), (3), (0);
--> {"q": 3}
--> {"source": "s", "position": 2, "raw": "{\"n\":0}"}
--> {"q": 2}
--> {"source": "s", "position": 4, "raw": "{\"n\":0}"}
