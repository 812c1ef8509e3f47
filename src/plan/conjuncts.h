/* A condition as the list of its parts joined by AND. */
#pragma once

#include "plan/planner.h"

typedef struct {
    const Expr **items;
    uint32_t count;
} Conjuncts;

/* Appends the parts of `condition`. */
MUST_USE Status conjuncts_add(Planner *planner, Conjuncts *list, const Expr *condition);

/* The list, which is not empty, as one condition. */
MUST_USE Status conjuncts_join(Planner *planner, Conjuncts list, const Expr **out);

/* Whether it names only columns in [first, last). */
bool names_only(const Expr *value, uint32_t first, uint32_t last);
