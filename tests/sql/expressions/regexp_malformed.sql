-- A malformed constant pattern is refused.
-- source: Weir's specification, derived
SELECT REGEXP(s, '(a')
FROM (VALUES ('a')) AS t(s);
--> error: malformed regular expression "(a"
