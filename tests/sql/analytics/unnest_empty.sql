-- A row with NULL or an empty array stays only in a LEFT JOIN.
-- source: Weir's specification, derived
-- compare: ordered
CREATE VIEW v (id, items) AS VALUES (1, '[ ]'), (2, NULL), (3, '[7]');
SELECT id, item FROM v, UNNEST(items) AS u (item);
--> {"id": 3, "item": "7"}
SELECT id, item FROM v LEFT JOIN UNNEST(items) AS u (item) ON TRUE;
--> {"id": 1, "item": null}
--> {"id": 2, "item": null}
--> {"id": 3, "item": "7"}
