/* The places where a node's settings name columns of its inputs. Pruning visits them twice: to mark
 * the columns as needed, and then to name them by their new places. */
#pragma once

#include "plan/planner.h"

/* Columns are numbered across all of a node's inputs, one input after another. */
typedef struct {
    Planner *planner;
    uint32_t *uses;           /* for marking; else NULL, and: */
    const uint32_t *places;   /* the new number of each column */
    const Expr *const *moved; /* an expression for each, there */
    const Plan *const *old_inputs;
    const Plan *const *new_inputs;
} ColumnVisit;

/* Each of these visits one setting, in place. A list that it points to is copied first. */
void visit_column(const ColumnVisit *visit, uint32_t *column);
MUST_USE Status visit_expr(const ColumnVisit *visit, const Expr **value);
MUST_USE Status visit_exprs(const ColumnVisit *visit, const Expr *const *values, uint32_t count,
                            const Expr ***out);
MUST_USE Status visit_list(const ColumnVisit *visit, ColumnList *list);
MUST_USE Status visit_order(const ColumnVisit *visit, SortOrder *order);

/* The same, for settings that number the columns of the input `side` from 0. */
void visit_side_column(const ColumnVisit *visit, int side, uint32_t *column);
MUST_USE Status visit_side_list(const ColumnVisit *visit, int side, ColumnList *list);

/* A copy in the planner's arena, or NULL if memory has run out. */
void *copy_items(const ColumnVisit *visit, const void *items, size_t count, size_t item_bytes);
