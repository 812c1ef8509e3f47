/* Builds a plan from the sources up. Each call checks what it is given, refuses what cannot run on
 * its input, and chooses the operators. It may simplify as it goes, but its result always has the
 * columns that were asked for. Arrays that are passed in must live in the planner's arena. */
#pragma once

#include "plan/planner.h"

/* All columns of a relation that is not a view, with its watermark. */
MUST_USE Status plan_scan(Planner *planner, const Relation *relation, const Plan **out);

/* A scan of a list of rows. */
MUST_USE Status plan_values(Planner *planner, Schema schema, ValueList list, const Plan **out);

/* A scan of a file whose columns are inferred. */
MUST_USE Status plan_file(Planner *planner, FileOptions options, const Plan **out);

/* The file that was given this name from outside, now marked as used, or NULL. */
const char *planner_take_input(Planner *planner, const char *name);

MUST_USE Status plan_project(Planner *planner, const Plan *input, const Expr *const *values,
                             const char *const *names, uint32_t count, const Plan **out);

/* The given columns of the input, under their own names. */
MUST_USE Status plan_pick(Planner *planner, const Plan *input, ColumnList columns,
                          const Plan **out);

/* Finds the column that `value` is, adding it after the others if it must be computed. */
MUST_USE Status plan_with_column(Planner *planner, const Plan **plan, const Expr *value,
                                 uint32_t *column);

MUST_USE Status plan_filter(Planner *planner, const Plan *input, const Expr *condition,
                            const Plan **out);

/* UNION ALL of inputs with equally many columns, which are widened to common types. */
MUST_USE Status plan_union(Planner *planner, const Plan **inputs, uint32_t count, const Plan **out);

/* Gives the keys and then the results of the calls. */
MUST_USE Status plan_aggregate(Planner *planner, const Plan *input, const Expr *const *keys,
                               uint32_t key_count, const AggregateCall *calls, uint32_t call_count,
                               const Plan **out);

typedef struct {
    const Expr *const *keys;
    uint32_t key_count;
    const AggregateCall *calls;
    uint32_t call_count;
    Reporting reporting; /* one that acts at each tick */
    ReportOptions options;
    bool always_has_row; /* see AggregatePlan */
} AggregateReport;

/* An aggregate that reports as it is told. It gives the keys, or all of the input's columns if it
 * reports each row, and then the results of the calls. */
MUST_USE Status plan_report(Planner *planner, const Plan *input, const AggregateReport *report,
                            const Plan **out);

/* When groups with these keys are reported. For REPORT_ON_CLOSE, it sets which key closes them. */
Reporting choose_reporting(const Planner *planner, const Plan *input, ColumnList keys,
                           uint32_t *time_column);

MUST_USE Status plan_distinct(Planner *planner, const Plan *input, const Plan **out);

/* ORDER BY, OFFSET and LIMIT, any of which may be absent. */
MUST_USE Status plan_order(Planner *planner, const Plan *input, SortOrder order, RowRange range,
                           const Plan **out);

/* Puts rows in order of an event time, unless they are. */
MUST_USE Status plan_reorder(Planner *planner, const Plan *input, uint32_t column,
                             const Plan **out);

/* Adds the rank 1 as a last column. */
MUST_USE Status plan_with_first_rank(Planner *planner, const Plan **plan);

/* Adds each element of `array` as a last column, after any that had to be computed for it. */
MUST_USE Status plan_unnest(Planner *planner, const Plan **plan, const Expr *array,
                            bool keeps_empty);

MUST_USE Status plan_emit(Planner *planner, const Plan *input, bool deletes, const Plan **out);

/* An expression's text, as the name of a column that holds it. */
MUST_USE Status expr_label(Planner *planner, const Expr *value, const char **out);

/* Refuses a changelog as the input of `what`. */
MUST_USE Status require_events(Planner *planner, const Plan *input, const char *what);
