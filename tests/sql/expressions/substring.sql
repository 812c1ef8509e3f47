-- SUBSTRING counts from 1, takes 0 for 1, and counts a negative start from the end.
-- source: Weir's specification, derived
-- compare: ordered
SELECT SUBSTRING('añbcd' FROM i) AS rest, SUBSTR('añbcd', i, 2) AS two
FROM (VALUES (0), (2), (-2), (9), (-9), ((-9223372036854775807 - 1))) AS t(i);
--> {"rest": "añbcd", "two": "añ"}
--> {"rest": "ñbcd", "two": "ñb"}
--> {"rest": "cd", "two": "cd"}
--> {"rest": "", "two": ""}
--> {"rest": "", "two": ""}
--> {"rest": "", "two": ""}
