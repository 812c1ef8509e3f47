-- A bare name must belong to one side only.
-- source: Weir's specification, derived
-- compare: ordered
SET dialect = 'siddhi';
define stream L (k int);
define table T (k int);
from L join T select k;
--> error: attribute "k" is ambiguous
