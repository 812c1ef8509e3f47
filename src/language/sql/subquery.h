/* A subquery as rows to probe: what lower_subquery.c and lower_correlated.c share. */
#pragma once

#include "language/sql/lower.h"
#include "plan/joining.h"

/* Expressions name the columns of the outer plan, and then those of `rows`. */
typedef struct {
    const Plan *rows;
    const Expr *condition; /* may be NULL */
    const Expr *value;     /* NULL unless it selects exactly one */
    bool is_aggregated;    /* it always gives one row, even where `rows` has no match */
    Meeting meeting;
} Subquery;

/* Whether a query has a form that may name the outer query's columns. */
bool can_be_correlated(const SqlQuery *query, TreeKind use);

/* `inner` is what its FROM gives. */
MUST_USE Status lower_correlated(Planner *planner, const SqlSelect *select, const Scope *outer,
                                 const Scope *inner, Subquery *out);

/* One that names nothing of the outer query, and whose whole result is `inner`. */
MUST_USE Status subquery_of(Planner *planner, const Scope *outer, const Scope *inner,
                            Subquery *out);

/* How a query uses a subquery. IN is a comparison by "=" with any of its values. */
typedef struct {
    TreeKind kind;
    const Expr *operand;
    const char *comparison;
    bool is_filter; /* NULL and FALSE need not be told apart */
} SubqueryUse;

/* Joins it to the plan of `outer`, and gives its value. */
MUST_USE Status join_subquery(Planner *planner, const Subquery *subquery, SubqueryUse use,
                              Scope *outer, const Expr **out);
