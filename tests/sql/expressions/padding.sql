-- Padding repeats its filler, and cuts a text that is too long.
-- source: Weir's specification, derived
-- compare: ordered
SELECT LPAD('abc', n, 'xé') AS on_left, RPAD('abc', n, 'xé') AS on_right
FROM (VALUES (8), (3), (2), (0)) AS t(n);
--> {"on_left": "xéxéxabc", "on_right": "abcxéxéx"}
--> {"on_left": "abc", "on_right": "abc"}
--> {"on_left": "ab", "on_right": "ab"}
--> {"on_left": "", "on_right": ""}
