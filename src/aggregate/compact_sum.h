/* An exact sum of doubles, as ExactSum is, but small and quick while the values are of like size:
 * it is then one 128-bit integer times a power of two. A value that does not fit, an infinity or a
 * NaN spills it into an ExactSum on the heap. All zeros is zero. */
#pragma once

#include "aggregate/exact_sum.h"
#include "base/integer.h"

typedef struct {
    int128 digits;
    int64_t exponent; /* of the lowest digit, as the field of a double whose last bit is that */
    ExactSum *spilled;
} CompactSum;

enum {
    DOUBLE_FRACTION_BITS = 52,
    DOUBLE_EXPONENT_MASK = 0x7ff,
    DOUBLE_EXPONENT_BIAS = 1023,
    COMPACT_SUM_MOST_SHIFT = 63,
};

/* Leaves zero. */
void compact_sum_clear(CompactSum *sum, Memory *memory);

/* These return false if memory has run out. `sign` is 1 to add, and -1 to take back. */
MUST_USE bool compact_sum_add_slowly(CompactSum *sum, double value, int sign, Memory *memory);
MUST_USE bool compact_sum_merge(CompactSum *sum, const CompactSum *other, Memory *memory);
MUST_USE bool compact_sum_restore(CompactSum *sum, Reader *in, Memory *memory);

/* Adds a value if the digits can take it as they are. Its exponent must be an ordinary one, and
 * `exponent` is 0, which no such value is near, until the first has been added and once spilled. */
static ALWAYS_INLINE bool compact_sum_try_add(CompactSum *sum, double value, int sign) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint64_t shift =
        (bits >> DOUBLE_FRACTION_BITS & DOUBLE_EXPONENT_MASK) - (uint64_t)sum->exponent;
    if (UNLIKELY(shift > COMPACT_SUM_MOST_SHIFT || sum->exponent == 0)) return false;
    uint64_t hidden_bit = UINT64_C(1) << DOUBLE_FRACTION_BITS;
    int64_t significand = (int64_t)((bits & (hidden_bit - 1)) | hidden_bit);
    if ((bits >> 63) != (sign < 0)) significand = -significand;
    int128 total;
    if (UNLIKELY(add_overflows_i128(
            sum->digits, (int128)((uint128)(int128)significand << (shift & 63)), &total)))
        return false;
    sum->digits = total;
    return true;
}

static ALWAYS_INLINE bool compact_sum_add(CompactSum *sum, double value, int sign, Memory *memory) {
    return LIKELY(compact_sum_try_add(sum, value, sign)) ||
           compact_sum_add_slowly(sum, value, sign, memory);
}

/* 2 to the power of `exponent`, which is that of an ordinary double. */
static ALWAYS_INLINE double power_of_two(int64_t exponent) {
    uint64_t bits = (uint64_t)(exponent + DOUBLE_EXPONENT_BIAS) << DOUBLE_FRACTION_BITS;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

static ALWAYS_INLINE int64_t compact_sum_scale(const CompactSum *sum) {
    return sum->exponent - DOUBLE_EXPONENT_BIAS - DOUBLE_FRACTION_BITS;
}

/* The nearest double, with ties to even. The leading 62 or so bits are converted, with the last of
 * them set if any below is: that rounds as all of them would. */
static ALWAYS_INLINE double compact_sum_value(const CompactSum *sum) {
    if (UNLIKELY(sum->exponent == 0)) return sum->spilled ? exact_sum_value(sum->spilled) : 0;
    int64_t high = (int64_t)(sum->digits >> 64);
    uint64_t low = (uint64_t)sum->digits;
    uint64_t high_bits = (uint64_t)(high ^ (high >> 63));
    if (UNLIKELY(high_bits == 0 || high_bits >> 62))
        return (double)sum->digits * power_of_two(compact_sum_scale(sum));
    int dropped = 65 - leading_zeros(high_bits);
    uint64_t leading = (uint64_t)high << (64 - dropped) | low >> dropped;
    leading |= low << (64 - dropped) != 0;
    return (double)(int64_t)leading * power_of_two(compact_sum_scale(sum) + dropped);
}

/* Equal sums give equal bytes, spilled or not. */
void compact_sum_save(const CompactSum *sum, Buffer *out);
