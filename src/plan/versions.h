/* The right side of a temporal join: a stream in which each row is a version of its key. */
#pragma once

#include "plan/planner.h"

typedef struct {
    const Plan *plan; /* with the columns that were asked for, and perhaps more */
    uint32_t time_column;
    bool has_key; /* or else the join's equalities say what the key is */
    ColumnList key;
} Versions;

/* Whether `plan` is a keep-last deduplication, or has an event time. */
bool has_versions(const Plan *plan);

/* For a deduplication, these are the rows that it would be given. */
MUST_USE Status find_versions(Planner *planner, const Plan *plan, Versions *out);

/* Refuses an AS OF that is not an event time of the left side. */
MUST_USE Status require_version_time(Planner *planner, const Plan *left, const Expr *as_of);
