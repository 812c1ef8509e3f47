-- LAG gives its default only where there is no such row, not where that row has NULL.
-- source: Weir's specification, derived
-- compare: ordered
CREATE STREAM s (t BIGINT, page VARCHAR, WATERMARK FOR t AS t);
SELECT LAG(page, 1, 'none') OVER (ORDER BY t) AS came_from FROM s;
INSERT INTO s VALUES (1, '/a/path/of/some/length');
--> {"came_from": "none"}
INSERT INTO s VALUES (2, NULL), (3, '/');
--> {"came_from": "/a/path/of/some/length"}
--> {"came_from": null}
