/* The part of the builder that plans joins. */
#pragma once

#include "plan/conjuncts.h"

/* When the sides of a join meet. With any but the first, a row meets the other side as it then
 * stands, its pairs take its sign, and nothing is ever corrected. A side holds each of its rows
 * until that is retracted, so a side of events holds them all. */
typedef enum {
    MEET_AS_SQL, /* the method follows from the inputs and the condition */
    /* Only left rows cause output, and they are not kept. The right side may be any changelog. It
     * takes a tick that both share first, or else last. */
    MEET_AFTER_RIGHT,
    MEET_BEFORE_RIGHT,
    /* Each row of either side causes output as it comes. In a tick that both share the left side
     * goes first, and the right side's pairs are a further tick. */
    MEET_ROW_BY_ROW,
    /* The same, but in one tick, rows that leave meet the other side as it was, and then rows that
     * enter meet it as it has become. A pair whose halves move together is given once. */
    MEET_TICK_BY_TICK,
} Meeting;

/* Expressions name the left columns and then the right. */
typedef struct {
    const Plan *inputs[SIDE_COUNT];
    bool preserves[SIDE_COUNT];
    Matching matching;     /* any but MATCH_ALL preserves the left side, and makes a probe */
    const Expr *condition; /* may be NULL */
    const Expr *as_of;     /* FOR SYSTEM_TIME AS OF; may be NULL */
    Meeting meeting;
    bool is_reversed;  /* for MATCH_ALL: in `meeting`, read left for right and right for left */
    bool pads_several; /* for MATCH_ONE, several matches count as none, and are no error */
    /* MEET_TICK_BY_TICK joins three or more sources from the left, and each join must then tell the
     * next what it holds. One that `has_next` gives one more column, last, for that purpose. Leave
     * it without a name, and pass the result as it is to a join that `has_previous`. */
    bool has_next;
    bool has_previous;
    /* Tells apart the rows of a side that cause output as they come. Its last column is a BIGINT,
     * which in the pairs that a row causes is replaced with a positive number of that row's own. */
    bool numbers_rows[SIDE_COUNT];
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
