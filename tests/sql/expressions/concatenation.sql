-- CONCAT passes NULL on, and CONCAT_WS skips it.
-- source: Weir's specification, derived
-- compare: ordered
SELECT CONCAT(a, b, TRUE) AS joined, CONCAT_WS('-', a, b, 'z') AS separated,
       CONCAT_WS(a, 'p', 'q') AS by_column
FROM (VALUES ('x', 1), (NULL, 2), ('', NULL)) AS t(a, b);
--> {"joined": "x1true", "separated": "x-1-z", "by_column": "pxq"}
--> {"joined": null, "separated": "2-z", "by_column": null}
--> {"joined": null, "separated": "-z", "by_column": "pq"}
