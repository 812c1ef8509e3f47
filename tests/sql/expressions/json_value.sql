-- JSON_VALUE takes one scalar, and gives NULL for anything else.
-- source: Weir's specification, derived
SELECT JSON_VALUE(j, '$.a[''b c'']') AS quoted,
       JSON_VALUE(j, 'lax $.list[0]' RETURNING DECIMAL(4, 1)) AS typed,
       JSON_VALUE(j, '$.list[1]') AS unescaped,
       JSON_VALUE(j, '$.list[2]' DEFAULT 'none' ON EMPTY) AS json_null,
       JSON_VALUE(j, '$.a') AS container, JSON_VALUE(j, '$.list[0 to 1]') AS several
FROM (VALUES ('{"a": {"b c": 1}, "list": [10, "x\n", null, {"a": 2}]}')) AS t(j);
--> {"quoted": "1", "typed": {"$exact": "10.0"}, "unescaped": "x\n", "json_null": null, "container": null, "several": null}
