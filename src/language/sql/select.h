/* One SELECT while it is being lowered: what lower_select.c and lower_grouping.c share. */
#pragma once

#include "language/sql/lower.h"

/* One column of the select list. A star has become one for each column that it stands for. */
typedef struct {
    const Tree *tree; /* NULL if it came from a star */
    uint32_t column;  /* of the input, if it did */
    Span span;
    const char *alias;
    bool is_implicit;
} Output;

typedef struct {
    Planner *planner;
    const SqlQuery *query;
    Scope input;
    Output *outputs;
    uint32_t output_count;

    bool is_grouped;
    const Expr **keys;       /* over the input, as expressions are matched against them */
    const Expr **plain_keys; /* the same, over the plan that is aggregated */
    uint32_t key_count;
    const Tree *window; /* as in GROUP BY TUMBLE(...), whose three columns are the last keys */
    AggregateCall *calls;
    uint32_t call_count;
} Select;

/* Whether a clause may use the select list's aliases for what the input has no column of. */
typedef enum { WITHOUT_ALIASES, WITH_ALIASES } AliasUse;

/* Finds out whether the query is grouped, and binds GROUP BY. */
MUST_USE Status select_begin_grouping(Select *select);

/* A binder for what is computed last: over the groups if there are any, or else over the input. */
Binder select_binder(Select *select, const char *clause, AliasUse aliases);

/* The same for a column that a star stands for. Gives NULL for an implicit one that is not a key.
 */
MUST_USE Status select_bind_output(Select *select, const Output *output, const Expr **out);

/* The plan that those binders' expressions are over, now that all aggregate calls are known. */
MUST_USE Status select_end_grouping(Select *select, const Plan **out);
