-- TRIM removes any of its characters, and by default only spaces.
-- source: Weir's specification, derived
-- compare: ordered
SELECT TRIM(s) AS spaces, TRIM(BOTH 'xé' FROM s) AS at_both, TRIM(LEADING 'xé' FROM s) AS at_start,
       RTRIM(s, 'é ') AS at_end
FROM (VALUES ('  a b  '), ('éxaxé'), ('xé')) AS t(s);
--> {"spaces": "a b", "at_both": "  a b  ", "at_start": "  a b  ", "at_end": "  a b"}
--> {"spaces": "éxaxé", "at_both": "a", "at_start": "axé", "at_end": "éxax"}
--> {"spaces": "xé", "at_both": "", "at_start": "", "at_end": "x"}
