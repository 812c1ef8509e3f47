-- Text compares by code point, however long it is.
-- source: Weir's specification, derived
-- compare: ordered
SELECT a = b AS eq, a < b AS lt, a >= b AS ge, a <> 'abc' AS constant_right,
       'abc' > a AS constant_left
FROM (VALUES ('a', 'B'), ('abc', 'abcd'), ('é', 'z'), ('', ''),
             ('a long shared prefix 1', 'a long shared prefix 2'),
             ('a long shared prefix 1', 'a long shared prefix 1'), (NULL, 'a')) AS t(a, b);
--> {"eq": false, "lt": false, "ge": true, "constant_right": true, "constant_left": true}
--> {"eq": false, "lt": true, "ge": false, "constant_right": false, "constant_left": false}
--> {"eq": false, "lt": false, "ge": true, "constant_right": true, "constant_left": false}
--> {"eq": true, "lt": false, "ge": true, "constant_right": true, "constant_left": true}
--> {"eq": false, "lt": true, "ge": false, "constant_right": true, "constant_left": true}
--> {"eq": true, "lt": false, "ge": true, "constant_right": true, "constant_left": true}
--> {"eq": null, "lt": null, "ge": null, "constant_right": null, "constant_left": null}
