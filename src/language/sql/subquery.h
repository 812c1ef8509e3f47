/* A subquery as rows to probe: what lower_subquery.c and lower_correlated.c share. */
#pragma once

#include "language/sql/lower.h"

/* Expressions name the columns of the outer plan, and then those of `rows`. */
typedef struct {
    const Plan *rows;
    const Expr *condition; /* may be NULL */
    const Expr *value;     /* NULL unless it selects exactly one */
    bool is_aggregated;    /* it always gives one row, even where `rows` has no match */
} Subquery;

/* Whether a query has a form that may name the outer query's columns. */
bool can_be_correlated(const SqlQuery *query, TreeKind use);

MUST_USE Status lower_correlated(Lowering lowering, const SqlQuery *query, const Scope *outer,
                                 Subquery *out);
