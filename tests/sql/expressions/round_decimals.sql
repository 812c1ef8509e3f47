-- Rounding a decimal drops its scale to a constant number of places.
-- source: Weir's specification, derived
-- compare: ordered
SELECT ROUND(d) AS nearest, ROUND(d, 1) AS tenths, ROUND(d, -1) AS tens, ROUND(d, 5) AS more,
       ROUND(d, n) AS varying, TRUNCATE(d, 1) AS cut, FLOOR(d) AS below, CEILING(d) AS above,
       SIGN(d) AS direction, ABS(d) AS magnitude
FROM (VALUES (99.95, 1), (-12.35, -1)) AS t(d, n);
--> {"nearest": {"$exact": "100"}, "tenths": {"$exact": "100.0"}, "tens": {"$exact": "100"}, "more": {"$exact": "99.95"}, "varying": {"$exact": "100.00"}, "cut": {"$exact": "99.9"}, "below": {"$exact": "99"}, "above": {"$exact": "100"}, "direction": {"$exact": "1.00"}, "magnitude": {"$exact": "99.95"}}
--> {"nearest": {"$exact": "-12"}, "tenths": {"$exact": "-12.4"}, "tens": {"$exact": "-10"}, "more": {"$exact": "-12.35"}, "varying": {"$exact": "-10.00"}, "cut": {"$exact": "-12.3"}, "below": {"$exact": "-13"}, "above": {"$exact": "-12"}, "direction": {"$exact": "-1.00"}, "magnitude": {"$exact": "12.35"}}
