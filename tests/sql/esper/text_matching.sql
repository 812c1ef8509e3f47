-- like has two wildcards, and regexp matches the whole text.
-- source: Esper 9.0.0, observed
SET dialect = 'esper';
CREATE STREAM T (s VARCHAR);
select s like 'a_c%' as liked, s not like '%!%' escape '!' as no_percent, s regexp 'a.|abc' as whole, s not regexp '.*\\d' as no_digit from T;
INSERT INTO T VALUES ('abc');
--> {"liked": true, "no_percent": true, "whole": true, "no_digit": true}
INSERT INTO T VALUES ('abc1');
--> {"liked": true, "no_percent": true, "whole": false, "no_digit": false}
INSERT INTO T VALUES ('a%');
--> {"liked": false, "no_percent": false, "whole": true, "no_digit": true}
INSERT INTO T VALUES (NULL);
--> {"liked": null, "no_percent": null, "whole": null, "no_digit": null}
