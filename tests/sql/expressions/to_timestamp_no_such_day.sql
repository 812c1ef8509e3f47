-- A day that its month lacks is an error that shows the text.
-- source: Weir's specification, derived
SELECT TO_DATE(s, 'dd/MM/yyyy')
FROM (VALUES ('30/02/2024')) AS t(s);
--> error: cannot read "30/02/2024"
