/* + - * / % on numbers. Integers and decimals share one exact implementation, in which an integer
 * is a decimal of scale 0; the kernels cover what needs neither rounding nor 256 bits. */
#include "expr/arithmetic.h"

#include "base/integer.h"
#include "expr/call.h"
#include "expr/coercion.h"
#include "expr/invocation.h"
#include "expr/kernel.h"

enum { LEAST_QUOTIENT_SCALE = 12, USUAL_PRODUCT_SCALE_LIMIT = 18 };

static ALWAYS_INLINE double compute_real(Arithmetic operation, double a, double b) {
    switch (operation) {
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case MULTIPLY: return a * b;
    case DIVIDE: return a / b;
    case REMAINDER: return fmod(a, b);
    }
    return 0;
}

static bool compute_exact(Arithmetic operation, Decimal a, Decimal b, Type type, int128 *out) {
    Rounding rounding = type_is_integer(type) ? ROUND_DOWN : ROUND_HALF_EVEN;
    switch (operation) {
    case ADD: return decimal_add(a, b, out);
    case SUBTRACT: return decimal_add(a, (Decimal){-b.digits, b.scale}, out);
    case MULTIPLY: return decimal_multiply(a, b, type.scale, rounding, out);
    case DIVIDE: return decimal_divide(a, b, type.scale, rounding, out);
    case REMAINDER: return decimal_remainder(a, b, out);
    }
    return false;
}

static Status compute_row(Invocation *call) {
    Arithmetic operation = call->expr->function->variant;
    Type type = call->expr->type;
    if (type_is_floating(type))
        return yield_real(call,
                          compute_real(operation, real_argument(call, 0), real_argument(call, 1)));
    Decimal right = decimal_argument(call, 1);
    if ((operation == DIVIDE || operation == REMAINDER) && right.digits == 0)
        return fail_division_by_zero(call);
    int128 digits;
    if (!compute_exact(operation, decimal_argument(call, 0), right, type, &digits))
        return fail_overflow(call);
    return yield_digits(call, digits);
}

static bool add_integers(const void *a, const void *b, void *out) {
    return !add_overflows_i64(integer_at(a), integer_at(b), out);
}

static bool subtract_integers(const void *a, const void *b, void *out) {
    return !subtract_overflows_i64(integer_at(a), integer_at(b), out);
}

static bool multiply_integers(const void *a, const void *b, void *out) {
    return !multiply_overflows_i64(integer_at(a), integer_at(b), out);
}

static bool division_traps(int64_t dividend, int64_t divisor) {
    return (divisor == 0) | ((divisor == -1) & (dividend == INT64_MIN));
}

static bool divide_integers(const void *a, const void *b, void *out) {
    bool traps = division_traps(integer_at(a), integer_at(b));
    *(int64_t *)out = integer_at(a) / (traps ? 1 : integer_at(b));
    return !traps;
}

static bool remainder_of_integers(const void *a, const void *b, void *out) {
    bool traps = division_traps(integer_at(a), integer_at(b));
    *(int64_t *)out = integer_at(a) % (traps ? 1 : integer_at(b));
    return !traps;
}

/* A narrow decimal's type always has room for its result, so it needs no check of its own. */
static bool integer_kernel(Arithmetic operation, const Vector *operands, uint32_t count,
                           void *out) {
    const size_t size = sizeof(int64_t);
    switch (operation) {
    case ADD: return combine(operands, size, count, out, size, add_integers);
    case SUBTRACT: return combine(operands, size, count, out, size, subtract_integers);
    case MULTIPLY: return combine(operands, size, count, out, size, multiply_integers);
    case DIVIDE: return combine(operands, size, count, out, size, divide_integers);
    case REMAINDER: return combine(operands, size, count, out, size, remainder_of_integers);
    }
    return false;
}

static bool store_real(void *out, double real) {
    *(double *)out = real;
    return true;
}

static bool add_reals(const void *a, const void *b, void *out) {
    return store_real(out, real_at(a) + real_at(b));
}

static bool subtract_reals(const void *a, const void *b, void *out) {
    return store_real(out, real_at(a) - real_at(b));
}

static bool multiply_reals(const void *a, const void *b, void *out) {
    return store_real(out, real_at(a) * real_at(b));
}

static bool divide_reals(const void *a, const void *b, void *out) {
    return store_real(out, real_at(a) / real_at(b));
}

static bool real_kernel(Arithmetic operation, const Vector *operands, uint32_t count, void *out) {
    const size_t size = sizeof(double);
    switch (operation) {
    case ADD: return combine(operands, size, count, out, size, add_reals);
    case SUBTRACT: return combine(operands, size, count, out, size, subtract_reals);
    case MULTIPLY: return combine(operands, size, count, out, size, multiply_reals);
    case DIVIDE: return combine(operands, size, count, out, size, divide_reals);
    default: return false;
    }
}

/* Takes two's complement bits, and vouches for those within 2^126, which is less than 10^38. */
static bool store_wide(void *out, uint128 bits) {
    *(int128 *)out = (int128)bits;
    return (bits + ((uint128)1 << 126)) >> 127 == 0;
}

static bool add_wides(const void *a, const void *b, void *out) {
    return store_wide(out, (uint128)wide_at(a) + (uint128)wide_at(b));
}

static bool subtract_wides(const void *a, const void *b, void *out) {
    return store_wide(out, (uint128)wide_at(a) - (uint128)wide_at(b));
}

static bool multiply_to_wide(const void *a, const void *b, void *out) {
    *(int128 *)out = (int128)integer_at(a) * integer_at(b);
    return true;
}

/* Most values of a wide type are small. */
static bool multiply_wides(const void *a, const void *b, void *out) {
    int64_t left = (int64_t)wide_at(a);
    int64_t right = (int64_t)wide_at(b);
    *(int128 *)out = (int128)left * right;
    return ((left ^ wide_at(a)) | (right ^ wide_at(b))) == 0;
}

static bool wide_kernel(Arithmetic operation, const Vector *operands, uint32_t count, void *out) {
    const size_t size = sizeof(int128);
    if (operands[0].column.physical == PHYSICAL_I64)
        return operation == MULTIPLY &&
               combine(operands, sizeof(int64_t), count, out, size, multiply_to_wide);
    switch (operation) {
    case ADD: return combine(operands, size, count, out, size, add_wides);
    case SUBTRACT: return combine(operands, size, count, out, size, subtract_wides);
    case MULTIPLY: return combine(operands, size, count, out, size, multiply_wides);
    default: return false;
    }
}

/* Whether the operation on the operands' digits gives the result's digits, with no scaling. */
static bool scales_agree(Arithmetic operation, Type a, Type b, Type result) {
    if (operation == MULTIPLY) return a.scale + b.scale == result.scale;
    return operation == DIVIDE ? result.scale == 0 : a.scale == b.scale;
}

static bool compute_kernel(const Expr *call, const Vector *operands, uint32_t count, void *out) {
    Arithmetic operation = call->function->variant;
    Physical physical = operands[0].column.physical;
    if (physical == PHYSICAL_F64) return real_kernel(operation, operands, count, out);
    if (physical != operands[1].column.physical ||
        !scales_agree(operation, call->arguments[0]->type, call->arguments[1]->type, call->type))
        return false;
    if (type_physical(call->type) == PHYSICAL_I128)
        return wide_kernel(operation, operands, count, out);
    return physical == PHYSICAL_I64 && integer_kernel(operation, operands, count, out);
}

static Type decimal_result(Arithmetic operation, Type a, Type b) {
    int64_t scale = max_i64(a.scale, b.scale);
    int64_t whole = 0;
    switch (operation) {
    case ADD:
    case SUBTRACT: whole = max_i64(type_whole_digits(a), type_whole_digits(b)) + 1; break;
    case MULTIPLY:
        whole = type_whole_digits(a) + type_whole_digits(b);
        scale = min_i64(a.scale + b.scale, max_i64(scale, USUAL_PRODUCT_SCALE_LIMIT));
        break;
    case DIVIDE:
        whole = type_whole_digits(a) + b.scale;
        scale = max_i64(scale, LEAST_QUOTIENT_SCALE);
        break;
    case REMAINDER: whole = min_i64(type_whole_digits(a), type_whole_digits(b)); break;
    }
    return type_decimal_around((int)whole, (int)scale, a.is_bare || b.is_bare);
}

/* Brings an operand into the form that a kernel needs, unless that could overflow. */
static Status align_operand(Call *call, uint32_t index) {
    Arithmetic operation = call->function->variant;
    Type own = decimal_type_for(call->arguments[index]);
    Type wanted = call->type;
    if (operation == MULTIPLY && type_physical(call_type(call, 1 - index)) == PHYSICAL_I128)
        wanted = type_decimal(DECIMAL_MAX_DIGITS, own.scale);
    else if (operation != ADD && operation != SUBTRACT)
        return STATUS_OK;
    bool may_overflow = type_whole_digits(own) > type_whole_digits(wanted);
    if (may_overflow || type_stored_alike(call_type(call, index), wanted)) return STATUS_OK;
    return call_convert(call, index, wanted);
}

static Status bind_numbers(Call *call) {
    Type a = call_type(call, 0);
    Type b = call_type(call, 1);
    if (type_is_integer(a) && type_is_integer(b)) {
        call->type = type_of(TYPE_BIGINT);
        return STATUS_OK;
    }
    if (type_is_floating(a) || type_is_floating(b)) {
        call->type = type_of(TYPE_DOUBLE);
        TRY(call_convert(call, 0, call->type));
        return call_convert(call, 1, call->type);
    }
    call->type = decimal_result(call->function->variant, decimal_type_for(call->arguments[0]),
                                decimal_type_for(call->arguments[1]));
    TRY(align_operand(call, 0));
    return align_operand(call, 1);
}

static Status negate_row(Invocation *call) {
    if (type_is_floating(call->expr->type)) return yield_real(call, -real_argument(call, 0));
    return yield_digits(call, -decimal_argument(call, 0).digits);
}

static bool negate_kernel(const Expr *call, const Vector *operand, uint32_t count, void *out) {
    Value neutral = type_is_floating(call->type) ? value_real(-0.0) : value_integer(0);
    const Vector operands[] = {{.column.values = &neutral, .is_constant = true}, *operand};
    if (type_is_floating(call->type)) return real_kernel(SUBTRACT, operands, count, out);
    return operand->column.physical == PHYSICAL_I64 &&
           integer_kernel(SUBTRACT, operands, count, out);
}

static Status bind_sign(Call *call) {
    static const Function negation = {"-", .row = negate_row, .kernel = negate_kernel};
    if (!type_is_interval(call_type(call, 0))) TRY(call_require(call, 0, ARG_NUMBER));
    if (call->function->variant == ADD) call->replacement = call->arguments[0];
    call->function = &negation;
    call->type = type_is_integer(call_type(call, 0)) ? type_of(TYPE_BIGINT) : call_type(call, 0);
    return STATUS_OK;
}

static bool is_number_or_null(Type type) { return type_is_number(type) || type.kind == TYPE_NULL; }

static Status bind_operator(Call *call) {
    if (call->count == 1) return bind_sign(call);
    if (!is_number_or_null(call_type(call, 0)) || !is_number_or_null(call_type(call, 1)))
        return time_arithmetic_bind(call);
    for (uint32_t index = 0; index < call->count; index++)
        if (call_type(call, index).kind == TYPE_NULL)
            TRY(call_convert(call, index, type_of(TYPE_INT)));
    return bind_numbers(call);
}

/* Unlike %, MOD does not widen integers to BIGINT. */
static Status bind_mod(Call *call) {
    bool of_integers = type_is_integer(call_type(call, 0)) && type_is_integer(call_type(call, 1));
    return of_integers ? call_unify(call, 0, 1) : bind_operator(call);
}

/* clang-format off */
const Function arithmetic_functions[] = {
    {"+", {ARG_ANY, ARG_ANY}, .optional = 1, .is_syntax = true, .variant = ADD,
     .bind = bind_operator, .row = compute_row, .kernel = compute_kernel},
    {"-", {ARG_ANY, ARG_ANY}, .optional = 1, .is_syntax = true, .variant = SUBTRACT,
     .bind = bind_operator, .row = compute_row, .kernel = compute_kernel},
    {"*", {ARG_ANY, ARG_ANY}, .is_syntax = true, .variant = MULTIPLY,
     .bind = bind_operator, .row = compute_row, .kernel = compute_kernel},
    {"/", {ARG_ANY, ARG_ANY}, .is_syntax = true, .variant = DIVIDE,
     .bind = bind_operator, .row = compute_row, .kernel = compute_kernel},
    {"%", {ARG_ANY, ARG_ANY}, .is_syntax = true, .variant = REMAINDER,
     .bind = bind_operator, .row = compute_row, .kernel = compute_kernel},
    {"mod", {ARG_ANY, ARG_ANY}, .variant = REMAINDER,
     .bind = bind_mod, .row = compute_row, .kernel = compute_kernel},
    {0},
};
/* clang-format on */
