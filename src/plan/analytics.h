/* The part of the builder that plans OVER, and the ranks that a filter turns into Top-N. */
#pragma once

#include "plan/conjuncts.h"

/* One call with its OVER clause. All expressions are over the plan that it is added to. */
typedef struct {
    const Expr *const *partition;
    uint32_t partition_count;
    const OrderKey *order;
    uint32_t order_count;
    bool is_range;
    const Expr *preceding; /* a constant; NULL for UNBOUNDED */
    Span span;

    OverCall call; /* but for its columns, which come from these and the aggregate's inputs: */
    const Expr *lagged;
    const Expr *lag_default;
} OverRequest;

/* Adds the call's result as the last column, after any that had to be computed for it. */
MUST_USE Status plan_over(Planner *planner, const Plan **plan, const OverRequest *request);

/* If the parts bound the rank that `*over` computes, makes it a Top-N and takes those parts out. */
MUST_USE Status take_rank_bounds(Planner *planner, const Plan **over, Conjuncts *parts);

/* The input of an OVER that has stayed one, in the order that it needs, or else a refusal. */
MUST_USE Status order_over_input(Planner *planner, const Plan *over, const Plan **out);
