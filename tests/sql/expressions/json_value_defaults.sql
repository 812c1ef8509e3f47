-- No match is empty; bad JSON, a container or a value that will not convert is an error.
-- source: Weir's specification, derived
-- compare: ordered
SELECT JSON_VALUE(j, '$.n' RETURNING INT DEFAULT -1 ON EMPTY DEFAULT -2 ON ERROR) AS n,
       JSON_EXISTS(j, '$.n') AS present
FROM (VALUES ('{"n": 5}'), ('{}'), ('{'), ('{"n": []}'), ('{"n": "x"}'), (NULL)) AS t(j);
--> {"n": 5, "present": true}
--> {"n": -1, "present": false}
--> {"n": -2, "present": false}
--> {"n": -2, "present": true}
--> {"n": -2, "present": true}
--> {"n": null, "present": null}
