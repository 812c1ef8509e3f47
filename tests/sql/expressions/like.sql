-- LIKE matches the whole text, and has no default escape.
-- source: Weir's specification, derived
-- compare: ordered
SELECT s LIKE 'abc' AS whole, s LIKE 'a%' AS prefix, s LIKE '%bc' AS suffix,
       s NOT LIKE '%b%' AS inside, s LIKE '%' AS anything, s LIKE 'a_c' AS one,
       s LIKE '%a%_c' AS runs, s LIKE 'a\_' AS backslash
FROM (VALUES ('abc'), ('añc'), ('ABC'), (''), ('a\c'), ('xabcabc')) AS t(s);
--> {"whole": true, "prefix": true, "suffix": true, "inside": false, "anything": true, "one": true, "runs": true, "backslash": false}
--> {"whole": false, "prefix": true, "suffix": false, "inside": true, "anything": true, "one": true, "runs": true, "backslash": false}
--> {"whole": false, "prefix": false, "suffix": false, "inside": true, "anything": true, "one": false, "runs": false, "backslash": false}
--> {"whole": false, "prefix": false, "suffix": false, "inside": true, "anything": true, "one": false, "runs": false, "backslash": false}
--> {"whole": false, "prefix": true, "suffix": false, "inside": true, "anything": true, "one": true, "runs": true, "backslash": true}
--> {"whole": false, "prefix": false, "suffix": true, "inside": false, "anything": true, "one": false, "runs": true, "backslash": false}
SELECT '5%' LIKE p ESCAPE '!' AS escaped
FROM (VALUES ('5!%'), ('5!_'), ('5_'), ('%!!')) AS t(p);
--> {"escaped": true}
--> {"escaped": false}
--> {"escaped": true}
--> {"escaped": false}
