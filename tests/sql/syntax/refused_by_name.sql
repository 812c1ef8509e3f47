-- What other engines accept and Weir does not is named, not called a syntax error.
SELECT 1 EXCEPT SELECT 2;
--> error: EXCEPT is not supported
SELECT * FROM t INTERSECT (SELECT 2);
--> error: INTERSECT is not supported
SELECT a FROM t GROUP BY ROLLUP (a);
--> error: ROLLUP is not supported
SELECT * FROM a NATURAL JOIN b;
--> error: NATURAL JOIN is not supported
SELECT SUM(a) OVER (ORDER BY t ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM s;
--> error: does not end at the current row
