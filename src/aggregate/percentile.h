/* What the exact and the approximate percentiles share. */
#pragma once

#include "aggregate/aggregate.h"

/* For bind(): takes either `(x, p)` or `(p) WITHIN GROUP (ORDER BY x)`. It sets `fraction` and
 * `counts_down`, and leaves x as the only argument. */
MUST_USE Status percentile_bind_fraction(ExprBuilder *builder, const AggregateRequest *request,
                                         Aggregate *aggregate);

/* Among `count` values in ascending order: the position of the first that, with those before it,
 * makes up at least the fraction. */
uint64_t percentile_position(const Aggregate *aggregate, uint64_t count);
