/* The exact powers that conversions between decimal text and doubles rest on. */
#pragma once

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
