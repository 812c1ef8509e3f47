-- Objects keep NULL and arrays omit it, unless told otherwise; JSON nests as it is.
-- source: Weir's specification, derived
-- compare: ordered
SELECT CAST(JSON_OBJECT('n' VALUE n, 's' : JSON_ARRAY(s)) AS VARCHAR) AS obj,
       CAST(JSON_OBJECT(KEY 'n' VALUE n ABSENT ON NULL) AS VARCHAR) AS absent,
       CAST(JSON_ARRAY(n, TRUE, NULL) AS VARCHAR) AS arr,
       CAST(JSON_ARRAY(n NULL ON NULL) AS VARCHAR) AS kept
FROM (VALUES (1.50, 'a"b'), (NULL, 'c')) AS t(n, s);
--> {"obj": "{\"n\":1.50,\"s\":[\"a\\\"b\"]}", "absent": "{\"n\":1.50}", "arr": "[1.50,true]", "kept": "[1.50]"}
--> {"obj": "{\"n\":null,\"s\":[\"c\"]}", "absent": "{}", "arr": "[true]", "kept": "[null]"}
