-- BETWEEN includes its bounds, and SYMMETRIC takes them in either order.
-- source: Weir's specification, derived
-- compare: ordered
SELECT x BETWEEN lo AND hi AS plain, x * 1 NOT BETWEEN lo AND hi AS computed,
       x + 0 BETWEEN SYMMETRIC lo + 0 AND hi AS either_order
FROM (VALUES (1, 1, 3), (2, 3, 1), (4, 1, 3), (0, 1, NULL), (2, 1, NULL)) AS t(x, lo, hi);
--> {"plain": true, "computed": false, "either_order": true}
--> {"plain": false, "computed": true, "either_order": true}
--> {"plain": false, "computed": true, "either_order": false}
--> {"plain": false, "computed": true, "either_order": null}
--> {"plain": null, "computed": null, "either_order": null}
