/* Exact arithmetic on decimals of up to 38 digits. Each operation works at full width and rounds
 * once, so it fails only if its result has more than 38 digits, never on the way. */
#pragma once

#include "base/bytes.h"
#include "value/value.h"

/* The number `digits` / 10^`scale`. An operand's digits may be any int128; its scale is 0 to 38. */
typedef struct {
    int128 digits;
    int scale;
} Decimal;

typedef enum {
    ROUND_HALF_EVEN,
    ROUND_HALF_UP, /* a tie goes away from zero */
    ROUND_HALF_DOWN,
    ROUND_UP, /* away from zero */
    ROUND_DOWN,
    ROUND_CEILING,
    ROUND_FLOOR,
} Rounding;

/* Knows each mode by the end of its name above, such as `half_up`, in any case. */
bool rounding_from_name(Bytes name, Rounding *out);

/* `exponent` is 0 to 38. */
int128 decimal_power_of_ten(int exponent);

static inline bool decimal_fits(int128 digits, int precision) {
    int128 bound = decimal_power_of_ten(precision);
    return digits < bound && digits > -bound;
}

/* Between a Decimal and a value of a DECIMAL or integer type, whichever its physical form. */
static inline Decimal decimal_of(Type type, const Value *value) {
    bool is_wide = type_physical(type) == PHYSICAL_I128;
    return (Decimal){is_wide ? value->wide : value->integer, type.scale};
}

static inline Value value_decimal(Type type, int128 digits) {
    if (type_physical(type) == PHYSICAL_I128) return (Value){.wide = digits};
    return value_integer((int64_t)digits);
}

/* These give the result's digits at `scale`, which is 0 to 38, or return false on overflow. */
MUST_USE bool decimal_rescale(Decimal value, int scale, Rounding rounding, int128 *out);
MUST_USE bool decimal_multiply(Decimal a, Decimal b, int scale, Rounding rounding, int128 *out);

/* `divisor` is not zero. A mean is a sum divided by (Decimal){count, 0}. */
MUST_USE bool decimal_divide(Decimal dividend, Decimal divisor, int scale, Rounding rounding,
                             int128 *out);

/* Of `count` values whose digits add up to `total`, with `extra_places` more than they have. */
MUST_USE bool decimal_mean(int128 total, int64_t count, int extra_places, Rounding rounding,
                           int128 *out);

/* These give the result's digits at the larger of the two scales. */
MUST_USE bool decimal_add(Decimal a, Decimal b, int128 *out);

/* `divisor` is not zero. The result has the dividend's sign. */
MUST_USE bool decimal_remainder(Decimal dividend, Decimal divisor, int128 *out);

/* Rounds to a multiple of 10^-`places`, which may be negative, and keeps the value's scale. */
MUST_USE bool decimal_round(Decimal value, int places, Rounding rounding, int128 *out);

int decimal_compare(Decimal a, Decimal b);

/* The nearest double, with ties to even. */
double decimal_to_double(Decimal value);
