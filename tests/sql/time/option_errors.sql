-- An option's fault names the option, what it takes and what it was given.
-- source: Weir's specification, derived
CREATE STREAM s (ts TIMESTAMP) OPTIONS ('idleTimeout' = 'soon');
--> error: option 'idleTimeout' must be a length of time such as 500ms, 10s, 5m, 1h or 2d, not 'soon'
CREATE STREAM s (ts TIMESTAMP) OPTIONS ('maxTimeJump' = '0s');
--> error: option 'maxTimeJump' must be a length of time such as 500ms, 10s, 5m, 1h or 2d, not '0s'
CREATE MAPPING m (v INT) TYPE File OPTIONS ('path' = 'm.csv', 'follow' = 'yes');
--> error: option 'follow' must be true or false, not 'yes'
CREATE MAPPING m (v INT) TYPE File OPTIONS ('path' = 'm.csv', 'folow' = 'true');
--> error: option 'folow' does not exist for a File mapping
