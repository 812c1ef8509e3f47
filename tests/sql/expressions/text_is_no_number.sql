-- A text column does not convert by itself.
-- source: Weir's specification, derived
SELECT s = 5
FROM (VALUES ('5')) AS t(s);
--> error: cannot compare VARCHAR with INT
