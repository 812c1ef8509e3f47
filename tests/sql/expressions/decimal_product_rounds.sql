-- A product keeps 18 places, or the larger scale if that is more, and a tie goes to even.
-- source: Weir's specification, derived
-- compare: ordered
SELECT a * 0.0000000010 AS product
FROM (VALUES (0.0000000025), (0.0000000035)) AS t(a);
--> {"product": {"$exact": "0.000000000000000002"}}
--> {"product": {"$exact": "0.000000000000000004"}}
SELECT a * 0.5 AS product
FROM (VALUES (0.00000000000000000025)) AS t(a);
--> {"product": {"$exact": "0.00000000000000000012"}}
