-- AND, OR, NOT and IS over every pair of truth values.
-- source: Weir's specification, derived
-- compare: ordered
SELECT a AND b AS conj, a OR b AS disj, NOT a AS neg, a IS TRUE AS yes, a IS NOT FALSE AS not_no,
       a = b AS same, a IS NOT DISTINCT FROM b AS alike
FROM (VALUES (TRUE, TRUE), (TRUE, FALSE), (TRUE, NULL), (FALSE, TRUE), (FALSE, FALSE),
             (FALSE, NULL), (NULL, TRUE), (NULL, FALSE), (NULL, NULL)) AS t(a, b);
--> {"conj": true, "disj": true, "neg": false, "yes": true, "not_no": true, "same": true, "alike": true}
--> {"conj": false, "disj": true, "neg": false, "yes": true, "not_no": true, "same": false, "alike": false}
--> {"conj": null, "disj": true, "neg": false, "yes": true, "not_no": true, "same": null, "alike": false}
--> {"conj": false, "disj": true, "neg": true, "yes": false, "not_no": false, "same": false, "alike": false}
--> {"conj": false, "disj": false, "neg": true, "yes": false, "not_no": false, "same": true, "alike": true}
--> {"conj": false, "disj": null, "neg": true, "yes": false, "not_no": false, "same": null, "alike": false}
--> {"conj": null, "disj": true, "neg": null, "yes": false, "not_no": true, "same": null, "alike": false}
--> {"conj": false, "disj": null, "neg": null, "yes": false, "not_no": true, "same": null, "alike": false}
--> {"conj": null, "disj": null, "neg": null, "yes": false, "not_no": true, "same": null, "alike": true}
