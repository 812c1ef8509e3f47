-- Text casts ignore the spaces around a value, and TRY_CAST gives NULL for the rest.
-- source: Weir's specification, derived
-- compare: ordered
SELECT TRY_CAST(s AS TINYINT) AS tiny, TRY_CAST(s AS DECIMAL(3, 1)) AS fixed,
       TRY_CAST(s AS BOOLEAN) AS flag
FROM (VALUES (' 42 '), ('4.5'), ('TRUE'), ('300')) AS t(s);
--> {"tiny": 42, "fixed": {"$exact": "42.0"}, "flag": null}
--> {"tiny": null, "fixed": {"$exact": "4.5"}, "flag": null}
--> {"tiny": null, "fixed": null, "flag": true}
--> {"tiny": null, "fixed": null, "flag": null}
SELECT CAST(b AS VARCHAR) AS flag, x || '@' || t || '!' AS joined, CAST(b AS INT) AS counted
FROM (VALUES (TRUE, 0.1e0, TIMESTAMP '2024-03-05 10:00:01.5')) AS t(b, x, t);
--> {"flag": "true", "joined": "0.1@2024-03-05 10:00:01.5!", "counted": 1}
