-- A mistyped function gets a suggestion.
-- source: Weir's specification, derived
SELECT LENGHT(s)
FROM (VALUES ('a')) AS t(s);
--> error: Did you mean "length"?
