-- A bounded side may come first, but only the stream's side can be preserved.
-- source: Weir's specification, derived
CREATE STREAM s (id INT);
CREATE VIEW names AS SELECT * FROM (VALUES (1, 'one')) AS t(id, name);
SELECT * FROM names RIGHT JOIN s ON names.id = s.id;
INSERT INTO s VALUES (1), (2);
--> {"id": 1, "name": "one", "id0": 1}
--> {"id": null, "name": null, "id0": 2}
SELECT * FROM names LEFT JOIN s ON names.id = s.id;
--> error: only the stream's side
