/* Calls of functions, and the clauses that aggregates and window functions add to them. */
#pragma once

#include "syntax/parser.h"

/* word([DISTINCT | ALL] {* | argument, ...} [ORDER BY ...]), and then what finish_call() reads. */
FormRule parse_call;

/* Reads the closing ")" and [WITHIN GROUP (ORDER BY ...)] [FILTER (WHERE ...)] [OVER ...]. */
MUST_USE Status finish_call(Parser *parser, size_t start, TreeCall call, const Tree **out);

/* [ORDER BY key [ASC | DESC] [NULLS {FIRST | LAST}], ...] */
MUST_USE Status parse_order_by(Parser *parser, SortList *out);

/* name, or ([PARTITION BY ...] [ORDER BY ...] [frame]) */
MUST_USE Status parse_over(Parser *parser, const Over **out);
