-- JSON_QUERY gives compact JSON, and needs a wrapper for several matches.
-- source: Weir's specification, derived
-- compare: ordered
SELECT CAST(JSON_QUERY(j, p) AS VARCHAR) AS bare,
       CAST(JSON_QUERY(j, p WITH CONDITIONAL WRAPPER) AS VARCHAR) AS if_needed,
       CAST(JSON_QUERY(j, p WITH ARRAY WRAPPER) AS VARCHAR) AS always
FROM (VALUES ('{"a": {"b c": 1}, "list": [10, "x\n", null, {"a": 2}]}', '$.a'),
             ('{"a": {"b c": 1}, "list": [10, "x\n", null, {"a": 2}]}', '$..a'),
             ('{"a": {"b c": 1}, "list": [10, "x\n", null, {"a": 2}]}', '$.list[0 to 1]'),
             ('{"a": {"b c": 1}, "list": [10, "x\n", null, {"a": 2}]}', '$.a.*'),
             ('{"a": {"b c": 1}, "list": [10, "x\n", null, {"a": 2}]}', '$.none')) AS t(j, p);
--> {"bare": "{\"b c\":1}", "if_needed": "{\"b c\":1}", "always": "[{\"b c\":1}]"}
--> {"bare": null, "if_needed": "[{\"b c\":1},2]", "always": "[{\"b c\":1},2]"}
--> {"bare": null, "if_needed": "[10,\"x\\n\"]", "always": "[10,\"x\\n\"]"}
--> {"bare": "1", "if_needed": "1", "always": "[1]"}
--> {"bare": null, "if_needed": null, "always": null}
