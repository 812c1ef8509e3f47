-- TO_CHAR writes times by PostgreSQL's patterns; FM drops the next one's padding.
-- source: Weir's specification, derived
SELECT TO_CHAR(t, 'YYYY-MM-DD HH24:MI:SS.MS US') AS digits, TO_CHAR(t, 'Day|Month|') AS padded,
       TO_CHAR(t, 'FMDay, FMDD FMMonth') AS filled,
       TO_CHAR(t, 'DY mon "day" HH12 AM') AS short_form
FROM (VALUES (TIMESTAMP '2024-03-05 14:07:09.012345')) AS t(t);
--> {"digits": "2024-03-05 14:07:09.012 012345", "padded": "Tuesday  |March    |", "filled": "Tuesday, 5 March", "short_form": "TUE mar day 02 PM"}
