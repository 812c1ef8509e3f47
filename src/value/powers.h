/* Exact powers, and scaling by them: what conversions between decimal text and doubles rest on. */
#pragma once

#include <stdlib.h>

#include "base/compiler.h"

enum {
    MAX_WORD_POWER_OF_FIVE = 27,  /* the greatest that an int64_t holds */
    MAX_DOUBLE_POWER_OF_TEN = 22, /* the greatest that a double holds exactly */
    MAX_WORD_DIGITS = 19,         /* any number of this many fits in a uint64_t */
    DOUBLE_SIGNIFICAND_BITS = 53,
};

extern const uint64_t powers_of_five[MAX_WORD_POWER_OF_FIVE + 1];
extern const double double_powers_of_ten[MAX_DOUBLE_POWER_OF_TEN + 1];

/* `exponent` is at most MAX_WORD_DIGITS. */
static inline uint64_t word_power_of_ten(size_t exponent) {
    return powers_of_five[exponent] << exponent;
}

/* The slow half of double_from_decimal(). */
double double_from_long_decimal(uint64_t digits, int exponent);

/* The double nearest to digits × 10^exponent. The exponent is within MAX_WORD_POWER_OF_FIVE of 0.
 */
static ALWAYS_INLINE double double_from_decimal(uint64_t digits, int exponent) {
    if (digits >> DOUBLE_SIGNIFICAND_BITS || abs(exponent) > MAX_DOUBLE_POWER_OF_TEN)
        return double_from_long_decimal(digits, exponent);
    /* Both operands are exact (Clinger, "How to read floating point numbers accurately"). */
    double exact = (double)(int64_t)digits;
    if (exponent > 0) return exact * double_powers_of_ten[exponent];
    return exact / double_powers_of_ten[-exponent];
}
