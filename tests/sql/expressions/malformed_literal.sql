-- A string literal that cannot convert is refused, and shown.
-- source: Weir's specification, derived
SELECT t > 'yesterday'
FROM (VALUES (TIMESTAMP '2024-03-05 10:00:00')) AS t(t);
--> error: cannot read "yesterday" as TIMESTAMP
