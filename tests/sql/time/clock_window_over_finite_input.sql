-- Reading speed may not change a result, so a finite source has no windows on the clock.
-- source: Weir's specification, derived
SELECT COUNT(*) FROM generate_series(1, 3) GROUP BY TUMBLE(PROCTIME(), INTERVAL '1' SECOND);
--> error: over finite input cannot use the clock
