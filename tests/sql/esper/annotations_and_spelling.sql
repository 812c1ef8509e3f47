-- Keywords take any case, strings either quote, and annotations and comments change no rows.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (k VARCHAR, v INT);
@Name('first') @Description("says (nothing)") SELECT k AS `a name`, "it's" x, 10L long_ten // why
  FROM /* here */ T(k = "a", v > 1) AS t WHERE t.v < 9;
INSERT INTO T VALUES ('a', 1);
INSERT INTO T VALUES ('a', 2);
--> {"a name": "a", "x": "it's", "long_ten": 10}
INSERT INTO T VALUES ('b', 2);
INSERT INTO T VALUES ('a', 9);
