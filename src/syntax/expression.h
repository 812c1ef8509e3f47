/* Expressions, by precedence climbing over the tables of a Grammar. */
#pragma once

#include "syntax/build.h"

MUST_USE Status parse_expression(Parser *parser, const Tree **out);

/* Reads an expression, but stops before an operator that binds no tighter than `precedence`. */
MUST_USE Status parse_tighter_than(Parser *parser, int precedence, const Tree **out);

/* These add what they read to `list`: one expression, or `expression, ...` up to MAX_COLUMNS. */
MUST_USE Status parse_argument(Parser *parser, TreeList *list);
MUST_USE Status parse_expressions(Parser *parser, TreeList *list);

/* A path, as a TREE_NAME. */
MUST_USE Status parse_column(Parser *parser, const Tree **out);

/* Reads `(query)` as a node of that kind. `operand` is NULL unless it is TREE_IN_QUERY. */
MUST_USE Status parse_subquery(Parser *parser, size_t start, TreeKind kind, const Tree *operand,
                               const Tree **out);

/* ---- Rules for a table of infix operators ---- */

InfixRule parse_binary;  /* groups from the left */
InfixRule parse_chain;   /* a whole run of one operator becomes one call */
InfixRule parse_is;      /* [NOT] {NULL | TRUE | FALSE | UNKNOWN | DISTINCT FROM x} */
InfixRule parse_between; /* [SYMMETRIC] low AND high */
InfixRule parse_in;      /* (x, ...) or (query) */
InfixRule parse_like;    /* pattern [ESCAPE x] */
