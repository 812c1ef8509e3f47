/* The method is Giulietti's ("The Schubfach way to render doubles", 2020): scale the interval of
 * numbers that round to the double by a power of ten, until it holds at least one integer and at
 * most one multiple of ten, and choose among those.
 *
 * The paper scales with a large table of rounded powers. Here the scaling is exact: one product for
 * everyday magnitudes, and long arithmetic for the rest. Scaled values are rounded to odd, which
 * keeps every comparison with an even number true. */
#include "value/shortest.h"

#include <string.h>

#include "base/integer.h"
#include "value/powers.h"

enum {
    FRACTION_BITS = DOUBLE_SIGNIFICAND_BITS - 1,
    EXPONENT_BIAS = 1075,
    MAX_LIMBS = 14, /* holds 55 bits times 5^324 */
};

typedef struct {
    uint64_t limbs[MAX_LIMBS]; /* the lowest first */
    bool is_inexact;           /* a division has left a remainder */
} LongNumber;

static void multiply(LongNumber *number, uint64_t factor) {
    uint128 carry = 0;
    for (size_t at = 0; at < MAX_LIMBS; at++) {
        carry += (uint128)number->limbs[at] * factor;
        number->limbs[at] = (uint64_t)carry;
        carry >>= 64;
    }
}

static void divide(LongNumber *number, uint64_t divisor) {
    uint128 remainder = 0;
    for (size_t at = MAX_LIMBS; at-- > 0;) {
        remainder = remainder << 64 | number->limbs[at];
        if (remainder == 0) continue;
        number->limbs[at] = (uint64_t)(remainder / divisor);
        remainder -= (uint128)number->limbs[at] * divisor;
    }
    number->is_inexact |= remainder != 0;
}

static uint64_t some_twos(int count) { return UINT64_C(1) << min_i64(count, 63); }
static uint64_t some_fives(int count) {
    return powers_of_five[min_i64(count, MAX_WORD_POWER_OF_FIVE)];
}

static NEVER_INLINE uint64_t scale_long(uint64_t value, int twos, int fives) {
    LongNumber number = {.limbs = {value}};
    for (int left = twos; left > 0; left -= 63)
        multiply(&number, some_twos(left));
    for (int left = fives; left > 0; left -= MAX_WORD_POWER_OF_FIVE)
        multiply(&number, some_fives(left));
    for (int left = -twos; left > 0; left -= 63)
        divide(&number, some_twos(left));
    for (int left = -fives; left > 0; left -= MAX_WORD_POWER_OF_FIVE)
        divide(&number, some_fives(left));
    return number.limbs[0] | number.is_inexact;
}

/* value × 2^twos × 5^fives, rounded to odd. */
static ALWAYS_INLINE uint64_t scale(uint64_t value, int twos, int fives) {
    if (fives < 0 || fives > MAX_WORD_POWER_OF_FIVE || twos >= 0 || twos <= -64)
        return scale_long(value, twos, fives);
    uint128 product = (uint128)value * powers_of_five[fives];
    uint64_t dropped = (uint64_t)product << (64 + twos);
    return (uint64_t)(product >> -twos) | (dropped != 0);
}

/* The floor of the logarithm to base ten of the interval's width: 2^twos, or three quarters of it.
 */
static int width_exponent(int twos, bool is_lopsided) {
    const int64_t one = 1 << 22;
    const int64_t log_of_two = 1262611;
    const int64_t log_of_four_thirds = 524031;
    return (int)floor_divide(twos * log_of_two - (is_lopsided ? log_of_four_thirds : 0), one);
}

/* The best integer from `low` to `high`, which like `middle` are counted in quarters. */
static uint64_t choose(uint64_t low, uint64_t middle, uint64_t high) {
    uint64_t round_below = middle / 40 * 10;
    if (round_below * 4 >= low) return round_below;
    if ((round_below + 10) * 4 <= high) return round_below + 10;

    uint64_t below = middle / 4;
    if (below * 4 < low) return below + 1;
    if ((below + 1) * 4 > high) return below;
    return below + (middle % 4 + below % 2 > 2); /* the nearer, or of equals the even one */
}

static ALWAYS_INLINE void strip_zeros(ShortDecimal *decimal, int count, uint64_t power) {
    if (decimal->digits % power != 0) return;
    decimal->digits /= power;
    decimal->exponent += count;
}

ShortDecimal shortest_decimal(double real) {
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    int biased = (int)(bits >> FRACTION_BITS);
    uint64_t fraction = bits & ((UINT64_C(1) << FRACTION_BITS) - 1);
    uint64_t significand = fraction | (uint64_t)(biased > 0) << FRACTION_BITS;
    int twos = (biased > 0 ? biased : 1) - EXPONENT_BIAS;

    /* Below a power of two the doubles lie twice as close. Ties round to an even significand, so
     * the ends of an odd one's interval are not its own. */
    bool is_lopsided = fraction == 0 && biased > 1;
    uint64_t is_open = significand % 2;
    int tens = width_exponent(twos, is_lopsided);
    uint64_t low = scale(4 * significand - 2 + is_lopsided, twos - tens, -tens) + is_open;
    uint64_t middle = scale(4 * significand, twos - tens, -tens);
    uint64_t high = scale(4 * significand + 2, twos - tens, -tens) - is_open;

    ShortDecimal decimal = {choose(low, middle, high), tens};
    strip_zeros(&decimal, 16, 10000000000000000);
    strip_zeros(&decimal, 8, 100000000);
    strip_zeros(&decimal, 4, 10000);
    strip_zeros(&decimal, 2, 100);
    strip_zeros(&decimal, 1, 10);
    return decimal;
}
