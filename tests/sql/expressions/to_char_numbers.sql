-- TO_CHAR lays a number out in places, with room for a sign.
-- source: Weir's specification, derived
-- compare: ordered
SELECT TO_CHAR(d, '9,999.99') AS grouped, TO_CHAR(d, '0000') AS zeros, TO_CHAR(d, '9999') AS whole,
       TO_CHAR(d, 'FM999,990.099') AS filled
FROM (VALUES (1234.505), (-0.1), (0), (123456)) AS t(d);
--> {"grouped": " 1,234.51", "zeros": " 1235", "whole": " 1235", "filled": "1,234.505"}
--> {"grouped": "     -.10", "zeros": " 0000", "whole": "    0", "filled": "-0.1"}
--> {"grouped": "      .00", "zeros": " 0000", "whole": "    0", "filled": "0.0"}
--> {"grouped": " #,###.##", "zeros": " ####", "whole": " ####", "filled": "123,456.0"}
