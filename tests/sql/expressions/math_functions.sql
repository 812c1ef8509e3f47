-- The functions on doubles take any number, and give NaN outside their domain.
-- source: Weir's specification, derived
-- compare: ordered
SELECT SQRT(x) AS root, CBRT(x) AS cube_root, SQUARE(x) AS squared, POWER(x, 3) AS raised,
       EXP(x) AS grown, LOG(x) AS natural_log, LOG2(x) AS base_two, LOG10(x) AS base_ten,
       LOG(3, x) AS base_three
FROM (VALUES (0.5), (8)) AS t(x);
--> {"root": 0.7071067811865476, "cube_root": 0.7937005259840998, "squared": 0.25, "raised": 0.125, "grown": 1.6487212707001282, "natural_log": -0.6931471805599453, "base_two": -1.0, "base_ten": -0.3010299956639812, "base_three": -0.6309297535714574}
--> {"root": 2.8284271247461903, "cube_root": 2.0, "squared": 64.0, "raised": 512.0, "grown": 2980.9579870417283, "natural_log": 2.0794415416798357, "base_two": 3.0, "base_ten": 0.9030899869919435, "base_three": 1.8927892607143721}
SELECT SIN(x) AS s, COS(x) AS c, TAN(x) AS t, COT(x) AS co, ASIN(x) AS arc_s, ACOS(x) AS arc_c,
       ATAN(x) AS arc_t, ATAN2(x, -1) AS angle, DEGREES(PI()) AS half_turn, RADIANS(x) AS rad
FROM (VALUES (0.5)) AS t(x);
--> {"s": 0.479425538604203, "c": 0.8775825618903728, "t": 0.5463024898437905, "co": 1.830487721712452, "arc_s": 0.5235987755982989, "arc_c": 1.0471975511965979, "arc_t": 0.4636476090008061, "angle": 2.677945044588987, "half_turn": 180.0, "rad": 0.008726646259971648}
SELECT SQRT(x) = CAST('NaN' AS DOUBLE) AS root, LN(x) = CAST('NaN' AS DOUBLE) AS logarithm
FROM (VALUES (-2)) AS t(x);
--> {"root": true, "logarithm": true}
