-- A bare NULL serves as any argument.
-- source: Weir's specification, derived
SELECT n + NULL AS total, NULL = NULL AS same, UPPER(NULL) AS shouted, NULL OR n = 1 AS either,
       NULL IS NULL AS missing, NULL + INTERVAL '1' DAY AS later, HOUR(NULL) AS hr,
       ROUND(1.5, NULL) AS rounded, COALESCE(NULL, n) AS first_known, NULLIF(n, NULL) AS kept,
       NULL IS DISTINCT FROM n AS differs, NULL IN (1, n) AS listed,
       CASE NULL WHEN NULL THEN 1 ELSE 2 END AS chosen
FROM (VALUES (1)) AS t(n);
--> {"total": null, "same": null, "shouted": null, "either": true, "missing": true, "later": null, "hr": null, "rounded": null, "first_known": 1, "kept": 1, "differs": true, "listed": null, "chosen": 2}
