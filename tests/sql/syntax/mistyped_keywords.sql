-- A mistyped keyword is named, even where it passed for an alias.
SELCT 1;
--> error: Did you mean SELECT?
SELECT a FORM orders;
--> error: expected FROM, found "FORM"
SELECT * FROM t WEHRE (a > 1);
--> error: Did you mean WHERE?
SELECT a FROM t GROUP a;
--> error: expected BY, found "a"
SELECT a, FROM t;
--> error: expected an expression, found "FROM"
