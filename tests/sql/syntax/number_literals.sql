-- A number takes the narrowest type that holds it as written.
SELECT -9223372036854775808 AS least, 9223372036854775808 AS beyond, 1.50 AS price, .5 AS half;
--> {"least": -9223372036854775808, "beyond": 9223372036854775808, "price": {"$exact": "1.50"}, "half": 0.5}
SELECT -9223372036854775808 - 1;
--> error: overflow
SELECT 123456789012345678901234567890123456789;
--> error: out of range
