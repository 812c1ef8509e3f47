/* A query while it is lowered, from its sources' changes to its deliveries. */
#pragma once

#include "language/esper/lower.h"
#include "plan/within_tick.h"

typedef struct {
    const EplQuery *query;
    EplRows rows;
    uint32_t event_width; /* how many of the columns are the same when an event enters and leaves */

    TreeList aggregates;
    /* It is fully aggregated or grouped: a change gives a row for each group, not for each event.
     */
    bool reports_groups;
    bool *is_plain;    /* for each column: whether it is used outside aggregates and keys */
    TreeList key_uses; /* the outermost nodes that repeat an expression of `group by` */
    const Expr **keys; /* over `rows`, once those are aggregated */

    const Plan *pulses; /* the changes that start and count the output rate's periods */
} EplSelect;

static inline bool epl_wants_old_rows(const EplQuery *query) {
    return query->selector != EPL_ISTREAM && query->output.kind != EPL_OUTPUT_SNAPSHOT;
}

/* lower_grouping.c */

/* The item whose name `tree` is, or NULL. */
const EplItem *epl_find_item(const EplQuery *query, const Tree *tree);

/* Works out what kind of query it is. */
MUST_USE Status epl_classify(EplSelect *select);
MUST_USE Status epl_aggregate(EplSelect *select);

/* lower_output.c */

/* What an output rate holds back. Where it holds less than finished rows, the rest of the query is
 * computed when it fires. */
typedef enum { EPL_HOLDS_NOTHING, EPL_HOLDS_EVENTS, EPL_HOLDS_GROUPS, EPL_HOLDS_ROWS } EplHolding;

EplHolding epl_holding(const EplSelect *select);

/* Whether a quiet period gives the last row again, which must then be held even if it is hidden. */
bool epl_repeats_rows(const EplSelect *select);

/* Called while the rows are still the changes that have passed `where`. */
MUST_USE Status epl_take_pulses(EplSelect *select);

/* `keys` are the plan's columns that hold those of `group by`. */
MUST_USE Status epl_limit_rate(const EplSelect *select, ColumnList keys, const Plan **plan);
