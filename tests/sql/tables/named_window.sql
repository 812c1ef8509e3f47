-- A named window is a table that SQL can change, and it goes with its job.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'esper';
create window W#length(2) (k int, v int);
SET dialect = 'sql';
SELECT * FROM W EMIT CHANGES;
INSERT INTO W VALUES (1, 10), (2, 20), (3, 30);
--> {"k": 1, "v": 10}
--> {"k": 2, "v": 20}
--> {"$op": "-", "k": 1, "v": 10}
--> {"k": 3, "v": 30}
UPDATE W SET v = 21 WHERE k = 2;
--> {"$op": "-", "k": 2, "v": 20}
--> {"k": 2, "v": 21}
DELETE FROM W WHERE k = 3;
--> {"$op": "-", "k": 3, "v": 30}
SHOW TABLES;
--> {"name": "W"}
DROP JOB query_1;
DROP TABLE W;
SHOW JOBS;
SET dialect = 'esper';
create window W#length_batch(2) (k int);
DELETE FROM W;
--> error: which keeps batches
