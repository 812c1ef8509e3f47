/* Builds a plan that gives a list of rows which the engine has made itself, as for SHOW. */
#pragma once

#include "plan/planner.h"

typedef struct {
    Planner *planner;
    Schema schema; /* borrowed for as long as the plan lives */
    const Expr **cells;
    size_t cell_count;
} Listing;

/* Each of these adds the next cell, row by row. Text is copied. */
MUST_USE Status listing_add(Listing *listing, Value value);
MUST_USE Status listing_add_text(Listing *listing, const char *text);

MUST_USE Status listing_finish(const Listing *listing, const Plan **out);
