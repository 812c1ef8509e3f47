/* ABS, SIGN, FLOOR, CEIL, ROUND and TRUNCATE: the functions that keep a number's type. */
#include "base/integer.h"
#include "expr/call.h"
#include "expr/coercion.h"
#include "expr/invocation.h"

enum { MOST_PLACES = 400 }; /* beyond the digits of every type, on either side of the point */

static Status absolute(Invocation *call) {
    if (type_is_floating(call->expr->type)) return yield_real(call, fabs(real_argument(call, 0)));
    int128 digits = decimal_argument(call, 0).digits;
    return yield_digits(call, digits < 0 ? -digits : digits);
}

static Status sign(Invocation *call) {
    if (type_is_floating(call->expr->type)) {
        double real = real_argument(call, 0);
        return yield_real(call, real == 0 || isnan(real) ? real : copysign(1, real));
    }
    Decimal value = decimal_argument(call, 0);
    int direction = (value.digits > 0) - (value.digits < 0);
    return yield_digits(call, direction * decimal_power_of_ten(value.scale));
}

/* Rounds a double as it prints: 1.005e0 is a tie at two places, though its bits lie just below.
 * So each boundary is brought to the double nearest to it, and the comparison is made there. One
 * of `up` and `down` is 1, and the other is exact up to 10^22, so each scaling rounds once. */
static double round_real(double real, int places, Rounding rounding) {
    double up = places > 0 ? pow(10, places) : 1;
    double down = places < 0 ? pow(10, -places) : 1;
    double size = fabs(real);
    double units = floor(size * up / down);
    if (!(units < 0x1p52)) return real;
    units -= units * down / up > size;
    units += (units + (rounding == ROUND_HALF_UP ? 0.5 : 1)) * down / up <= size;
    return units == 0 ? 0 : copysign(units * down / up, real);
}

static bool round_exact(Decimal value, int places, Rounding rounding, int scale, int128 *out) {
    if (places >= scale) return decimal_rescale(value, scale, rounding, out);
    /* Cutting first cannot move a value across the tie of a coarser place. */
    return decimal_rescale(value, scale, ROUND_DOWN, out) &&
           decimal_round((Decimal){*out, scale}, places, rounding, out);
}

static Status round_row(Invocation *call) {
    const Function *function = call->expr->function;
    int places = (int)max_i64(-MOST_PLACES, min_i64(integer_argument_or(call, 1, 0), MOST_PLACES));
    if (type_is_floating(call->expr->type)) {
        double real = real_argument(call, 0);
        return yield_real(call, function->real ? function->real(real)
                                               : round_real(real, places, function->variant));
    }
    int128 digits;
    if (!round_exact(decimal_argument(call, 0), places, function->variant, call->expr->type.scale,
                     &digits))
        return fail_overflow(call);
    return yield_digits(call, digits);
}

static Status bind_same_type(Call *call) {
    call->type = call_type(call, 0);
    return STATUS_OK;
}

/* A decimal that is all fraction needs a digit for 1. */
static Status bind_sign(Call *call) {
    Type type = call_type(call, 0);
    bool is_fraction = type.kind == TYPE_DECIMAL && type_whole_digits(type) == 0;
    call->type = is_fraction ? type_decimal_around(1, type.scale, type.is_bare) : type;
    return STATUS_OK;
}

/* A decimal drops the places that are known to go, and gains a digit for a carry. */
static Status bind_round(Call *call) {
    Type type = call_type(call, 0);
    if (type.kind != TYPE_DECIMAL) return bind_same_type(call);
    const Value *places = call_constant(call, 1);
    int64_t scale = call->count == 1 ? 0 : type.scale;
    if (places) scale = max_i64(0, min_i64(places->integer, scale));
    call->type = type_decimal_around(type_whole_digits(type) + 1, (int)scale, type.is_bare);
    return STATUS_OK;
}

/* clang-format off */
const Function rounding_functions[] = {
    {"abs", {ARG_NUMBER}, .bind = bind_same_type, .row = absolute},
    {"sign", {ARG_NUMBER}, .bind = bind_sign, .row = sign},
    {"floor", {ARG_NUMBER}, .variant = ROUND_FLOOR, .real = floor,
     .bind = bind_round, .row = round_row},
    {"ceil", {ARG_NUMBER}, .variant = ROUND_CEILING, .real = ceil,
     .bind = bind_round, .row = round_row},
    {"ceiling", {ARG_NUMBER}, .variant = ROUND_CEILING, .real = ceil,
     .bind = bind_round, .row = round_row},
    {"round", {ARG_NUMBER, ARG_INTEGER}, .optional = 1, .variant = ROUND_HALF_UP,
     .bind = bind_round, .row = round_row},
    {"truncate", {ARG_NUMBER, ARG_INTEGER}, .optional = 1, .variant = ROUND_DOWN,
     .bind = bind_round, .row = round_row},
    {0},
};
/* clang-format on */
