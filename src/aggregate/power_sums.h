/* A state of exact sums of the first few powers of doubles. Rows can be taken back from it, and two
 * can be merged, without a trace of rounding. */
#pragma once

#include "aggregate/aggregate.h"
#include "aggregate/exact_sum.h"

enum { MAX_DEGREE = 4 };

typedef struct {
    int64_t count;
    ExactSum sums[]; /* of x, x², ... up to the degree that the aggregate function needs */
} PowerSums;

#define POWER_SUMS_BYTES(degree) (sizeof(PowerSums) + (degree) * sizeof(ExactSum))

/* Writes Σ(x − mean)^k to `out[k]`, for k from 2 to the degree. There is at least one row. Returns
 * false if memory has run out. */
MUST_USE bool power_sums_about_mean(const PowerSums *powers, int degree,
                                    double out[MAX_DEGREE + 1]);

/* These fit the fields of a Method whose function has a `degree`. */
MUST_USE Status power_sums_add(const MethodContext *context, const MethodRows *rows, Error *error);
MUST_USE Status power_sums_remove(const MethodContext *context, const MethodRows *rows,
                                  Error *error);
MUST_USE Status power_sums_merge(const MethodContext *context, void *target, const void *source,
                                 Error *error);
void power_sums_save(const MethodContext *context, const void *state, Buffer *out);
MUST_USE Status power_sums_restore(const MethodContext *context, void *state, Reader *in,
                                   Error *error);
void power_sums_release(const MethodContext *context, void *state);
