/* Operands are split into a sign and a magnitude. Magnitudes are multiplied and scaled in 256 bits,
 * which hold any product of two of them, and come back to 128 through one rounded division. */
#include "value/decimal.h"

#include <assert.h>
#include <stdlib.h>

#include "base/name.h"

typedef struct {
    uint128 high;
    uint128 low;
} Wide;

#define TEN_TO_19 ((int128)UINT64_C(10000000000000000000))

int128 decimal_power_of_ten(int exponent) {
    static const int64_t powers[] = {
        1,
        10,
        100,
        1000,
        10000,
        100000,
        1000000,
        10000000,
        100000000,
        1000000000,
        10000000000,
        100000000000,
        1000000000000,
        10000000000000,
        100000000000000,
        1000000000000000,
        10000000000000000,
        100000000000000000,
        1000000000000000000,
    };
    if (exponent < 19) return powers[exponent];
    return exponent < 38 ? TEN_TO_19 * powers[exponent - 19] : TEN_TO_19 * TEN_TO_19;
}

bool rounding_from_name(Bytes name, Rounding *out) {
    static const char *const names[] = {
        [ROUND_HALF_EVEN] = "half_even", [ROUND_HALF_UP] = "half_up",
        [ROUND_HALF_DOWN] = "half_down", [ROUND_UP] = "up",
        [ROUND_DOWN] = "down",           [ROUND_CEILING] = "ceiling",
        [ROUND_FLOOR] = "floor",
    };
    for (size_t mode = 0; mode < LENGTH(names); mode++) {
        if (!name_matches(name, names[mode])) continue;
        *out = (Rounding)mode;
        return true;
    }
    return false;
}

static uint128 magnitude(int128 digits) { return digits < 0 ? -(uint128)digits : (uint128)digits; }

static Wide wide_of(uint128 value) { return (Wide){0, value}; }
static bool wide_is_zero(Wide value) { return (value.high | value.low) == 0; }

static int wide_compare(Wide a, Wide b) {
    if (a.high != b.high) return a.high < b.high ? -1 : 1;
    return (a.low > b.low) - (a.low < b.low);
}

static Wide wide_add(Wide a, Wide b) {
    uint128 low = a.low + b.low;
    return (Wide){a.high + b.high + (low < a.low), low};
}

static Wide wide_subtract(Wide a, Wide b) {
    return (Wide){a.high - b.high - (a.low < b.low), a.low - b.low};
}

static Wide wide_shift_left(Wide value, int bits) {
    if (bits == 0) return value;
    if (bits >= 128) return (Wide){value.low << (bits - 128), 0};
    return (Wide){value.high << bits | value.low >> (128 - bits), value.low << bits};
}

static Wide wide_halve(Wide value) {
    return (Wide){value.high >> 1, value.high << 127 | value.low >> 1};
}

static int bit_length(uint128 value) {
    if (value >> 64) return 128 - leading_zeros((uint64_t)(value >> 64));
    return value ? 64 - leading_zeros((uint64_t)value) : 0;
}

static int wide_bit_length(Wide value) {
    return value.high ? 128 + bit_length(value.high) : bit_length(value.low);
}

static Wide wide_product(uint128 a, uint128 b) {
    uint128 a_low = (uint64_t)a;
    uint128 b_low = (uint64_t)b;
    if (a == a_low && b == b_low) return wide_of(a_low * b_low);
    Wide product = {(a >> 64) * (b >> 64), a_low * b_low};
    product = wide_add(product, wide_shift_left(wide_of((a >> 64) * b_low), 64));
    return wide_add(product, wide_shift_left(wide_of(a_low * (b >> 64)), 64));
}

/* The magnitude of `digits` times 10^`exponent`, for an exponent of at most 38. */
static Wide wide_scaled(int128 digits, int exponent) {
    return wide_product(magnitude(digits), (uint128)decimal_power_of_ten(exponent));
}

/* Multiplies by 10^`exponent`, for an exponent of at most 76, unless that overflows. */
static bool wide_scale_up(Wide *value, int exponent) {
    while (exponent > 0) {
        int step = exponent < DECIMAL_MAX_DIGITS ? exponent : DECIMAL_MAX_DIGITS;
        uint128 factor = (uint128)decimal_power_of_ten(step);
        Wide upper = wide_product(value->high, factor);
        Wide lower = wide_product(value->low, factor);
        *value = (Wide){upper.low + lower.high, lower.low};
        if (upper.high != 0 || value->high < lower.high) return false;
        exponent -= step;
    }
    return true;
}

/* Operands past 128 bits are rare, so they take long division, a bit at a time. */
static Wide wide_divide(Wide dividend, Wide divisor, Wide *remainder) {
    if ((dividend.high | divisor.high) == 0) {
        assert(divisor.low != 0);
        uint128 quotient = dividend.low / divisor.low;
        *remainder = wide_of(dividend.low - quotient * divisor.low);
        return wide_of(quotient);
    }
    Wide quotient = wide_of(0);
    int shift = wide_bit_length(dividend) - wide_bit_length(divisor);
    if (shift > 0) divisor = wide_shift_left(divisor, shift);
    for (; shift >= 0; shift--) {
        quotient = wide_shift_left(quotient, 1);
        if (wide_compare(dividend, divisor) >= 0) {
            dividend = wide_subtract(dividend, divisor);
            quotient.low |= 1;
        }
        divisor = wide_halve(divisor);
    }
    *remainder = dividend;
    return quotient;
}

static bool narrow(Wide value, bool is_negative, int128 *out) {
    if (value.high || value.low >= (uint128)decimal_power_of_ten(DECIMAL_MAX_DIGITS)) return false;
    *out = is_negative ? -(int128)value.low : (int128)value.low;
    return true;
}

/* Whether an inexact quotient moves away from zero. `to_half` orders what was cut against 1/2. */
static bool rounds_away(Rounding rounding, int to_half, bool is_odd, bool is_negative) {
    switch (rounding) {
    case ROUND_HALF_EVEN: return to_half > 0 || (to_half == 0 && is_odd);
    case ROUND_HALF_UP: return to_half >= 0;
    case ROUND_HALF_DOWN: return to_half > 0;
    case ROUND_UP: return true;
    case ROUND_DOWN: return false;
    case ROUND_CEILING: return !is_negative;
    case ROUND_FLOOR: return is_negative;
    }
    return false;
}

/* The ratio of two magnitudes times 10^`exponent`, rounded to an integer. A negative exponent must
 * leave the divisor within 256 bits. A dividend that outgrows them has too large a quotient. */
static bool rounded_ratio_wide(Wide dividend, uint128 by, int exponent, bool is_negative,
                               Rounding rounding, int128 *out) {
    Wide divisor = wide_of(by);
    if (!wide_scale_up(&dividend, exponent) || !wide_scale_up(&divisor, -exponent)) return false;
    Wide remainder;
    Wide quotient = wide_divide(dividend, divisor, &remainder);
    int to_half = wide_compare(remainder, wide_subtract(divisor, remainder));
    if (!wide_is_zero(remainder) && rounds_away(rounding, to_half, quotient.low & 1, is_negative))
        quotient = wide_add(quotient, wide_of(1));
    return narrow(quotient, is_negative, out);
}

/* The same, but quick for everyday sizes, which need no more than 128 bits. */
static ALWAYS_INLINE bool rounded_ratio(Wide dividend, uint128 by, int exponent, bool is_negative,
                                        Rounding rounding, int128 *out) {
    bool is_small = (dividend.high | dividend.low >> 64 | by >> 64) == 0 && abs(exponent) < 19;
    if (!is_small) return rounded_ratio_wide(dividend, by, exponent, is_negative, rounding, out);
    uint64_t power = (uint64_t)decimal_power_of_ten(abs(exponent));
    uint128 quotient = exponent > 0 ? dividend.low * power : dividend.low;
    uint128 divisor = exponent < 0 ? by * power : by;
    if (divisor > 1) {
        uint128 remainder = quotient % divisor;
        quotient /= divisor;
        int to_half = (2 * remainder > divisor) - (2 * remainder < divisor);
        quotient += remainder != 0 && rounds_away(rounding, to_half, quotient & 1, is_negative);
    }
    *out = is_negative ? -(int128)quotient : (int128)quotient;
    return true;
}

bool decimal_rescale(Decimal value, int scale, Rounding rounding, int128 *out) {
    return rounded_ratio(wide_of(magnitude(value.digits)), 1, scale - value.scale, value.digits < 0,
                         rounding, out);
}

bool decimal_multiply(Decimal a, Decimal b, int scale, Rounding rounding, int128 *out) {
    Wide product = wide_product(magnitude(a.digits), magnitude(b.digits));
    bool is_negative = (a.digits < 0) != (b.digits < 0);
    return rounded_ratio(product, 1, scale - a.scale - b.scale, is_negative, rounding, out);
}

bool decimal_mean(int128 total, int64_t count, int extra_places, Rounding rounding, int128 *out) {
    return rounded_ratio(wide_of(magnitude(total)), (uint64_t)count, extra_places, total < 0,
                         rounding, out);
}

bool decimal_divide(Decimal dividend, Decimal divisor, int scale, Rounding rounding, int128 *out) {
    bool is_negative = (dividend.digits < 0) != (divisor.digits < 0);
    return rounded_ratio(wide_of(magnitude(dividend.digits)), magnitude(divisor.digits),
                         scale + divisor.scale - dividend.scale, is_negative, rounding, out);
}

/* The magnitude of `value` at the larger of its own scale and that of `other`. */
static Wide aligned(Decimal value, Decimal other) {
    return wide_scaled(value.digits, other.scale > value.scale ? other.scale - value.scale : 0);
}

bool decimal_add(Decimal a, Decimal b, int128 *out) {
    Wide first = aligned(a, b);
    Wide second = aligned(b, a);
    if ((a.digits < 0) == (b.digits < 0)) return narrow(wide_add(first, second), a.digits < 0, out);
    if (wide_compare(first, second) >= 0)
        return narrow(wide_subtract(first, second), a.digits < 0, out);
    return narrow(wide_subtract(second, first), b.digits < 0, out);
}

bool decimal_remainder(Decimal dividend, Decimal divisor, int128 *out) {
    Wide remainder;
    wide_divide(aligned(dividend, divisor), aligned(divisor, dividend), &remainder);
    return narrow(remainder, dividend.digits < 0, out);
}

bool decimal_round(Decimal value, int places, Rounding rounding, int128 *out) {
    enum { PAST_ALL_DIGITS = DECIMAL_MAX_DIGITS + 2 };
    int dropped = places < value.scale - PAST_ALL_DIGITS ? PAST_ALL_DIGITS : value.scale - places;
    if (dropped < 0) dropped = 0;
    bool is_negative = value.digits < 0;
    int128 units;
    if (!rounded_ratio(wide_of(magnitude(value.digits)), 1, -dropped, is_negative, rounding,
                       &units))
        return false;
    return rounded_ratio(wide_of(magnitude(units)), 1, dropped, is_negative, rounding, out);
}

int decimal_compare(Decimal a, Decimal b) {
    if ((a.digits < 0) != (b.digits < 0)) return a.digits < 0 ? -1 : 1;
    int order = wide_compare(aligned(a, b), aligned(b, a));
    return a.digits < 0 ? -order : order;
}

double decimal_to_double(Decimal value) {
    enum { EXACT_BITS = 53, EXACT_POWER = 18, QUOTIENT_BITS = 64 };
    uint128 dividend = magnitude(value.digits);
    uint128 divisor = (uint128)decimal_power_of_ten(value.scale);
    /* Both are doubles exactly, so the one rounding is the division's (Clinger, 1990). */
    if (dividend >> EXACT_BITS == 0 && value.scale <= EXACT_POWER)
        return (double)(int64_t)value.digits / (double)(int64_t)divisor;

    /* Take more bits than a double holds, and let the last say whether anything was cut. */
    int shift = QUOTIENT_BITS + bit_length(divisor) - bit_length(dividend);
    if (shift < 0) shift = 0;
    Wide remainder;
    Wide quotient =
        wide_divide(wide_shift_left(wide_of(dividend), shift), wide_of(divisor), &remainder);
    double real = ldexp((double)(quotient.low | !wide_is_zero(remainder)), -shift);
    return value.digits < 0 ? -real : real;
}
