-- Integers and decimals of any size and scale compare exactly.
-- source: Weir's specification, derived
-- compare: ordered
SELECT n > d AS above, n = d AS same, n < 2.5 AS fractional, 2 <= d AS flipped,
       n > 1.5e0 AS real_valued
FROM (VALUES (9007199254740993, 9007199254740992.5), (2, 2.0), (-3, -2.5)) AS t(n, d);
--> {"above": true, "same": false, "fractional": false, "flipped": true, "real_valued": true}
--> {"above": false, "same": true, "fractional": true, "flipped": true, "real_valued": true}
--> {"above": false, "same": false, "fractional": true, "flipped": false, "real_valued": false}
SELECT huge > tiny AS above, huge IS DISTINCT FROM tiny AS differs, huge > 0.5 AS fractional
FROM (VALUES (99999999999999999999999999999999999999, 0.0000000000000000000000000000000000001)) AS t(huge, tiny);
--> {"above": true, "differs": true, "fractional": true}
