-- The average winning price in each category.
WITH won AS (
    SELECT a.category, MAX(b.price) AS price
    FROM auction AS a
    JOIN bid AS b ON b.auction = a.id AND b.ts BETWEEN a.ts AND a.expires
    GROUP BY a.id, a.category
)
SELECT category, AVG(price) AS average FROM won GROUP BY category;
