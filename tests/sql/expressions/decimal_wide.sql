-- Products and quotients of 38 digits do not overflow on the way.
-- source: Weir's specification, derived
SELECT a * b AS product, a / b AS quotient, a / a AS same
FROM (VALUES (12345678901234567890.123456789012345678, 2.000000000000000000)) AS t(a, b);
--> {"product": {"$exact": "24691357802469135780.246913578024691356"}, "quotient": {"$exact": "6172839450617283945.061728394506172839"}, "same": {"$exact": "1.000000000000000000"}}
SELECT n * 0.908 AS scaled, n + 0.5 AS shifted
FROM (VALUES (9223372036854775807)) AS t(n);
--> {"scaled": {"$exact": "8374821809464136432.756"}, "shifted": {"$exact": "9223372036854775807.5"}}
