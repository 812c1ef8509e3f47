-- A position is 0 if the text is absent, and 1 if it is empty.
-- source: Weir's specification, derived
-- compare: ordered
SELECT POSITION(a IN 'ñbab') AS first_at, LOCATE(a, 'ñbab', 3) AS later_at,
       INSTR('ñbab', a) AS swapped
FROM (VALUES ('b'), ('x'), ('')) AS t(a);
--> {"first_at": 2, "later_at": 4, "swapped": 2}
--> {"first_at": 0, "later_at": 0, "swapped": 0}
--> {"first_at": 1, "later_at": 1, "swapped": 1}
