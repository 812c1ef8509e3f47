/* The methods that supply what a function's own method lacks, and the choice among them. */
#pragma once

#include "aggregate/aggregate.h"

/* Passes on the first of each value and takes back the last. The inner state follows its own. */
extern const Method DISTINCT_METHOD;

/* Keeps the rows, and runs the inner method over them afresh for each value. */
extern const Method REPLAY_METHOD;

typedef struct {
    const Method *method;
    const Method *inner; /* if `method` is one of the above */
    size_t state_bytes;
} MethodChoice;

typedef enum { REMOVES_NONE, REMOVES_OLDEST, REMOVES_ANY } Removal;

MethodChoice method_choose(const Aggregate *aggregate, Removal removal, bool merges);
