-- The approximate functions stay within their stated errors.
-- source: Weir's specification, derived
CREATE VIEW many (n) AS SELECT v FROM TABLE(GENERATE_SERIES(1, 20000));
SELECT PERCENTILE_DISC(n * 7919 % 20000, 0.95) AS exact,
       ABS(APPROX_PERCENTILE(n, 0.95) - 19000) <= 19000 / 128 AS near_percentile,
       ABS(APPROX_COUNT_DISTINCT(n) - 20000) <= 3 * 160 AS near_count,
       APPROX_COUNT_DISTINCT(n % 1024) AS few
FROM many;
--> {"exact": 18999, "near_percentile": true, "near_count": true, "few": 1024}
