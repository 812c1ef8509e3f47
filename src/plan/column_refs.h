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
    uint32_t left_widths[2];  /* of a join, before and after */
} ColumnVisit;

/* Changes only `draft`, copying the lists that it shares with other nodes. */
MUST_USE Status visit_column_refs(const ColumnVisit *visit, Plan *draft);
