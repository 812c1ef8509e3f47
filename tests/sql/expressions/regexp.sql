-- Regular expressions are unanchored, work on characters, and may vary by row.
-- source: Weir's specification, derived
-- compare: ordered
SELECT REGEXP(s, p) AS found, REGEXP_EXTRACT(s, p) AS whole,
       REGEXP_EXTRACT(s, 'id=(\d+)(x)?', 1) AS grouped,
       REGEXP_EXTRACT(s, 'id=(\d+)(x)?', 2) AS unused
FROM (VALUES ('id=42, id=7', '\d+'), ('añb', 'a.b'), ('none', '\d+')) AS t(s, p);
--> {"found": true, "whole": "42", "grouped": "42", "unused": null}
--> {"found": true, "whole": "añb", "grouped": null, "unused": null}
--> {"found": false, "whole": null, "grouped": null, "unused": null}
