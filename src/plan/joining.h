/* The part of the builder that plans joins. */
#pragma once

#include "plan/conjuncts.h"

/* Expressions name the left columns and then the right. */
typedef struct {
    const Plan *inputs[SIDE_COUNT];
    bool preserves[SIDE_COUNT];
    Matching matching;     /* any but MATCH_ALL preserves the left side, and makes a probe */
    const Expr *condition; /* may be NULL */
    const Expr *as_of;     /* FOR SYSTEM_TIME AS OF; may be NULL */
} JoinRequest;

MUST_USE Status plan_join(Planner *planner, const JoinRequest *request, const Plan **out);

/* The columns of both sides, so that a condition can be bound. It is not to be run. */
MUST_USE Status plan_pairs(Planner *planner, const Plan *left, const Plan *right, const Plan **out);

/* Filters a join's output. The parts of an inner join's filter are as good as its condition. */
MUST_USE Status filter_join(Planner *planner, const Plan *join, Conjuncts parts, const Plan **out);

/* Whether a part equates a value of the left side with one of the right. If so, `key` has the two,
 * stored alike, each over the columns of its own side. */
MUST_USE Status match_join_key(Planner *planner, const Plan *pairs, const Expr *part,
                               const Expr *key[SIDE_COUNT], bool *is_key);

/* Restates an expression that names only the right columns of `pairs` over the right side. */
MUST_USE Status restate_for_right(Planner *planner, const Plan *pairs, const Expr **value);

static inline uint32_t left_width(const Plan *join) { return join->inputs[LEFT]->schema.count; }
