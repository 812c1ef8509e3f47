/* A sum of doubles with no rounding at all, so that taking a value back leaves no trace of it.
 *
 * Every finite double is a whole multiple of 2^-1074, so the sum is one long integer in two's
 * complement (Kulisch's accumulator). Values of like size touch only a few of its limbs, and those
 * are held inline. The whole range is allocated only when a value falls outside them.
 * Infinities and NaNs are counted apart. A sum of all zeros is zero. */
#pragma once

#include "base/serial.h"

enum { EXACT_SUM_INLINE_LIMBS = 5, EXACT_SUM_LIMBS = 36 };

typedef struct {
    uint64_t *all_limbs; /* NULL while the inline ones serve */
    uint64_t inline_limbs[EXACT_SUM_INLINE_LIMBS];
    size_t first_limb; /* which of all the limbs the first inline one is */
    /* How many values were +infinity or NaN, and how many -infinity or NaN. */
    int64_t above;
    int64_t below;
} ExactSum;

/* A zero sum over the caller's limbs, which are zero. It never allocates, and is not released. */
static inline ExactSum exact_sum_over(uint64_t limbs[EXACT_SUM_LIMBS]) {
    return (ExactSum){.all_limbs = limbs};
}

void exact_sum_release(ExactSum *sum, Memory *memory);

/* These return false if memory has run out. `sign` is 1 to add, and -1 to take back. */
MUST_USE bool exact_sum_add(ExactSum *sum, double value, int sign, Memory *memory);
MUST_USE bool exact_sum_merge(ExactSum *sum, const ExactSum *other, Memory *memory);
MUST_USE bool exact_sum_restore(ExactSum *sum, Reader *in, Memory *memory);

/* Adds a × b, exactly unless that overflows or underflows. */
MUST_USE bool exact_sum_add_product(ExactSum *sum, double a, double b, int sign, Memory *memory);

/* The nearest double, with ties to even. */
double exact_sum_value(const ExactSum *sum);

void exact_sum_save(const ExactSum *sum, Buffer *out);
