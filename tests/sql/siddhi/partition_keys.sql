-- A null key is dropped, and keys compare as text across streams.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream A (n int);
define stream B (s string);
partition with (n + 1 of A, s of B) begin
  from A#window.length(1) join B#window.length(1) select n, s; end;
INSERT INTO A VALUES (1), (NULL);
INSERT INTO B VALUES (NULL), ('1'), ('2');
--> {"n": 1, "s": "2"}
