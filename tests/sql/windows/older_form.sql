-- GROUP BY TUMBLE, HOP or SESSION means the same as the function in FROM.
-- source: Weir's specification, derived
CREATE VIEW t AS SELECT * FROM (VALUES ('a', 1), ('b', 4), ('a', 6), ('a', 20)) AS v(k, t);
SELECT TUMBLE_START(t, 10) AS s, TUMBLE_END(t, 10) AS e, COUNT(*) AS n FROM t GROUP BY TUMBLE(t, 10);
--> {"s": 0, "e": 10, "n": 3}
--> {"s": 20, "e": 30, "n": 1}
SELECT HOP_END(t, 5, 10) AS e, COUNT(*) AS n FROM t WHERE t < 10 GROUP BY HOP(t, 5, 10);
--> {"e": 5, "n": 2}
--> {"e": 10, "n": 3}
--> {"e": 15, "n": 1}
SELECT UPPER(k) AS k, SESSION_END(t, 5) AS e FROM t GROUP BY UPPER(k), SESSION(t, 5);
--> {"k": "B", "e": 9}
--> {"k": "A", "e": 11}
--> {"k": "A", "e": 25}
SELECT TUMBLE_END(t, 20) FROM t GROUP BY TUMBLE(t, 10);
--> error: with the same arguments
