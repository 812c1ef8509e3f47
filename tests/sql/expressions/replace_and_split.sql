-- An empty text is never found, and pieces count from 0.
-- source: Weir's specification, derived
-- compare: ordered
SELECT REPLACE(s, ',', '--') AS replaced, REPLACE(s, '', 'x') AS unchanged,
       SPLIT_INDEX(s, ',', 0) AS first_piece, SPLIT_INDEX(s, ',', 1) AS second_piece,
       SPLIT_INDEX(s, ',', 2) AS last_piece, SPLIT_INDEX(s, ',', -1) AS before_first
FROM (VALUES ('a,,b'), ('none')) AS t(s);
--> {"replaced": "a----b", "unchanged": "a,,b", "first_piece": "a", "second_piece": "", "last_piece": "b", "before_first": null}
--> {"replaced": "none", "unchanged": "none", "first_piece": "none", "second_piece": null, "last_piece": null, "before_first": null}
