-- USING shows its column once and first, from whichever side has it.
-- source: Weir's specification, derived
CREATE VIEW a AS SELECT * FROM (VALUES ('one', 1), ('two', 2)) AS t(x, id);
CREATE VIEW b AS SELECT * FROM (VALUES (2, 20), (3, 30)) AS t(id, y);
SELECT * FROM a FULL JOIN b USING (id);
--> {"id": 1, "x": "one", "y": null}
--> {"id": 2, "x": "two", "y": 20}
--> {"id": 3, "x": null, "y": 30}
SELECT id, a.id AS own FROM a RIGHT JOIN b USING (id);
--> {"id": 2, "own": 2}
--> {"id": 3, "own": null}
SELECT id FROM a JOIN b ON a.id = b.id;
--> error: "id" is ambiguous
