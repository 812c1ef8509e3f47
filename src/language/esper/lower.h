/* What the files that lower EPL call in one another. A query becomes
 *
 *   filter -> retain -> look back -> join -> where -> aggregate -> having -> select list
 *          -> output rate -> distinct, order by, limit
 *
 * less whatever it does not need. A change is a tick, and an old row is a retraction. */
#pragma once

#include "language/dialect.h"
#include "language/esper/trees.h"
#include "plan/bind.h"
#include "plan/builder.h"

typedef struct {
    Translation *translation;
    const EplStatement *statement;
    bool follows_tables; /* the query starts with the rows of a table or a named window */
} EplLowering;

/* The value of a node that no expression can compute, such as an aggregate or a subquery. */
typedef struct EplKnown {
    const Tree *tree;
    const Expr *value;
    const struct EplKnown *next;
} EplKnown;

/* The rows at one stage of a query. Columns are only ever added after the others, so an expression
 * that was bound earlier in the stage stays good. */
typedef struct {
    EplLowering *lowering;
    Planner *planner;
    Scope scope;
    const EplKnown *known;
    bool has_window;
    /* If present, the rows for which it is not TRUE are no events, but empty changes. */
    const Expr *is_event;
    const Expr *ordinal; /* if present, it tells the events apart, and grows with their arrival */
} EplRows;

/* lower_expression.c */

MUST_USE Status epl_know(EplRows *rows, const Tree *tree, const Expr *value);
MUST_USE Status epl_resolve(const EplRows *rows, const Tree *name, uint32_t *column);

/* Whether all that it needs is among the columns from `first_column` on. */
bool epl_names_only(const EplRows *rows, const Tree *tree, uint32_t first_column);

/* Adds the columns that the subqueries and the clock in a tree need. `tree` may be NULL. */
MUST_USE Status epl_prepare(EplRows *rows, const Tree *tree);

/* The same, for the clock alone. */
MUST_USE Status epl_prepare_clock(EplRows *rows, const Tree *tree);

/* These add no columns. `clause` is for messages. */
MUST_USE Status epl_bind(const EplRows *rows, const Tree *tree, const char *clause,
                         const Expr **out);
MUST_USE Status epl_bind_condition(const EplRows *rows, const Tree *tree, const char *clause,
                                   const Expr **out);

/* Adds a column that holds `*value`, unless it is one, and makes `*value` that column. */
MUST_USE Status epl_hold(EplRows *rows, const Expr **value);

/* Keeps the rows for which a condition is true. `tree` may be NULL. */
MUST_USE Status epl_filter(EplRows *rows, const Tree *tree, const char *clause);

/* lower_operator.c */

/* Calls an operator or a scalar function by EPL's rules. `trees`, which may be NULL, has the
 * operands as they were written. It may change `operands`. */
MUST_USE Status epl_operate(Planner *planner, const char *name, const Tree *const *trees,
                            const Expr **operands, uint32_t count, const Expr **out);

MUST_USE Status epl_truth(Planner *planner, const Expr **out);

/* Either of the two may be NULL, and so may the result. */
MUST_USE Status epl_both(Planner *planner, const Expr *a, const Expr *b, const Expr **out);

/* lower_window.c */

/* What prev and its like may know of a window. */
typedef struct {
    bool keeps_order; /* its rows stand in a line */
    bool is_batch;
    ColumnList group_key;
    SortOrder order;
} EplWindow;

bool epl_has_batch_view(const EplSource *source);

/* Puts the rows through the source's views. */
MUST_USE Status epl_apply_views(EplRows *rows, const EplSource *source, bool allows_empty_changes,
                                EplWindow *out);

/* lower_look_back.c: computes those of the `calls` that are about these rows. */
MUST_USE Status epl_look_back(EplRows *rows, const EplWindow *window, TreeList calls);

/* lower_source.c */

typedef struct {
    bool follows_tables; /* a table is read like a named window */
    bool numbers_events;
    bool allows_empty_changes;
    TreeList look_backs;
} EplSourceNeeds;

/* The name in the catalog that a source's name stands for. */
Name epl_source_name(const EplLowering *lowering, const EplSource *source);

MUST_USE Status epl_find_named_window(EplLowering *lowering, const EplSource *source,
                                      Relation **out);
MUST_USE Status epl_open_source(EplLowering *lowering, const EplSource *source,
                                EplSourceNeeds needs, EplRows *out);

/* Readies the rows to be read twice. */
MUST_USE Status epl_share(EplRows *rows);

/* Adds a column that is TRUE, and so tells a row from the padding of an outer join. */
MUST_USE Status epl_mark(EplRows *rows, uint32_t *column);

/* lower_join.c */

/* The names of both sides, so that a condition can be bound. The plan is not to be run. With
 * `prefers_right`, a name that both have means the right's. */
MUST_USE Status epl_pair(const EplRows *left, const EplRows *right, bool prefers_right,
                         EplRows *out);

/* The events of a trigger's stream, or of a unidirectional source. */
MUST_USE Status epl_open_driver(EplLowering *lowering, const EplSource *source, TreeList look_backs,
                                EplRows *out);

/* The changes that a query's sources make together. A trigger's have passed `where` too. */
MUST_USE Status epl_lower_from(EplLowering *lowering, const EplQuery *query, EplRows *out);

/* lower_aggregate.c */

EplTreeTest epl_is_aggregate;

/* The calls of one aggregate node, as they are gathered. */
typedef struct {
    AggregateCall *items;
    uint32_t count;
    uint32_t first_result; /* the column that the first call's result will be */
    bool may_be_padded;    /* a group with no rows has NULL for each result, even for a count */
} EplCalls;

/* These give the call's result. Its arguments are over `rows`. */
MUST_USE Status epl_add_call(const EplRows *rows, AggregateRequest request, EplCalls *calls,
                             const Expr **out);
MUST_USE Status epl_bind_aggregate(const EplRows *rows, const Tree *tree, EplCalls *calls,
                                   const Expr **out);

/* lower_subquery.c: adds what a subquery needs to the outer rows, and gives its value. */
MUST_USE Status epl_lower_subquery(EplRows *outer, const Tree *tree, const Expr **out);

/* lower_select.c */
MUST_USE Status epl_lower_query(EplLowering *lowering, const EplQuery *query, const Plan **out);

/* lower_named_window.c */
MUST_USE Status epl_create_window(EplLowering *lowering, Command *out);
MUST_USE Status epl_change_window(EplLowering *lowering, Command *out);
