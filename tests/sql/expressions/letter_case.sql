-- Case mapping goes beyond ASCII, and a word is a run of letters and digits.
-- source: Weir's specification, derived
-- compare: ordered
SELECT UPPER(s) AS shouted, LOWER(s) AS hushed, INITCAP(s) AS proper
FROM (VALUES ('éCOLE ΩMEGA'), ('o''neil-2nd x_y')) AS t(s);
--> {"shouted": "ÉCOLE ΩMEGA", "hushed": "école ωmega", "proper": "École Ωmega"}
--> {"shouted": "O'NEIL-2ND X_Y", "hushed": "o'neil-2nd x_y", "proper": "O'Neil-2nd X_Y"}
