-- Integers compute as BIGINT; a quotient truncates and a remainder follows the dividend.
-- source: Weir's specification, derived
-- compare: ordered
SELECT a + b AS total, a - b AS difference, a * b AS product, a / b AS quotient, a % b AS remainder,
       100 - a AS from_constant, -a AS negated
FROM (VALUES (17, 5), (-17, 5), (17, -5), (2147483647, 2147483647), (NULL, 0)) AS t(a, b);
--> {"total": 22, "difference": 12, "product": 85, "quotient": 3, "remainder": 2, "from_constant": 83, "negated": -17}
--> {"total": -12, "difference": -22, "product": -85, "quotient": -3, "remainder": -2, "from_constant": 117, "negated": 17}
--> {"total": 12, "difference": 22, "product": -85, "quotient": -3, "remainder": 2, "from_constant": 83, "negated": -17}
--> {"total": 4294967294, "difference": 0, "product": 4611686014132420609, "quotient": 1, "remainder": 0, "from_constant": -2147483547, "negated": -2147483647}
--> {"total": null, "difference": null, "product": null, "quotient": null, "remainder": null, "from_constant": null, "negated": null}
SELECT n % -1 AS remainder
FROM (VALUES ((-9223372036854775807 - 1))) AS t(n);
--> {"remainder": 0}
SELECT 7 / 2 + 7 % 2 * -3 AS folded;
--> {"folded": 0}
