-- Keywords take any case and are not reserved, and annotations are only notes.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
@App:name('demo') @App:description("two; annotations")
DEFINE STREAM every (select int, end int, from string);
Partition With (from of every) Begin FROM every[end > 0] SELECT select, end; END;
INSERT INTO every VALUES (1, 2, 'x');
--> {"select": 1, "end": 2}
