-- A sum that no longer fits is retracted, and comes back once it fits again.
-- source: Weir's specification, derived
-- compare: ordered
SET on_error = 'skip';
CREATE STREAM s (n BIGINT);
SELECT SUM(n) AS total FROM s;
INSERT INTO s VALUES (9223372036854775807), (1), (-2);
--> {"total": 9223372036854775807}
--> {"$op": "-", "total": 9223372036854775807}
--> {"total": 9223372036854775806}
