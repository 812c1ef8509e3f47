-- A view that has come to name itself is refused at the limit of nesting.
-- source: Weir's specification, derived
CREATE VIEW a AS SELECT 1 AS n;
CREATE VIEW b AS SELECT n FROM a;
SELECT n FROM b;
--> {"n": 1}
CREATE OR REPLACE VIEW a AS SELECT n FROM b;
SELECT n FROM b;
--> error: nested too deeply
