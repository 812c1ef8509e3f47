-- A window that would end past the last timestamp is an error, not a wrapped value.
-- source: Weir's specification, derived
SELECT window_end FROM TUMBLE((VALUES (TIMESTAMP '9999-12-31 12:00:00')), `EXPR$0`, INTERVAL '1' DAY);
--> error: overflow
