/* The functions on doubles, and those that depend on the row alone. */
#include "expr/call.h"
#include "expr/invocation.h"

static double square(double x) { return x * x; }
static double cotangent(double x) { return 1 / tan(x); }
static double degrees(double angle) { return angle * 180 / M_PI; }
static double radians(double angle) { return angle / 180 * M_PI; }

static Status apply_real(Invocation *call) {
    return yield_real(call, call->expr->function->real(real_argument(call, 0)));
}

static Status power(Invocation *call) {
    return yield_real(call, pow(real_argument(call, 0), real_argument(call, 1)));
}

static Status arctangent2(Invocation *call) {
    return yield_real(call, atan2(real_argument(call, 0), real_argument(call, 1)));
}

static Status logarithm(Invocation *call) {
    double x = real_argument(call, call->count - 1);
    if (call->count == 1) return yield_real(call, log(x));
    double base = real_argument(call, 0);
    /* A ratio of logarithms would put LOG(10, 1000) just below 3. */
    if (base == 10) return yield_real(call, log10(x));
    if (base == 2) return yield_real(call, log2(x));
    return yield_real(call, base > 0 && base != 1 ? log(x) / log(base) : NAN);
}

static Status pi(Invocation *call) { return yield_real(call, M_PI); }

/* The `index`th number of the sequence that `seed` names: SplitMix64 (Steele, Lea and Flood,
 * "Fast splittable pseudorandom number generators", 2014), which can start anywhere. */
static uint64_t random_bits(uint64_t seed, uint64_t index) {
    uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static Status evaluate_random(const Expr *call, const Selection *rows, Column *out) {
    const Evaluation *evaluation = rows->evaluation;
    Column seeds = {0};
    if (call->argument_count > 0) TRY(selection_column(rows, call->arguments[0], &seeds));
    TRY(column_allocate(PHYSICAL_F64, rows->count, rows->scratch, out, rows->error));
    out->nulls = seeds.nulls;
    for (uint32_t at = 0; at < rows->count; at++) {
        uint64_t seed =
            seeds.values ? random_bits(((const uint64_t *)seeds.values)[at], 0)
                         : random_bits(evaluation->random_seed, *(const uint32_t *)call->prepared);
        uint64_t bits = random_bits(seed, evaluation->first_row_number + selection_row(rows, at));
        ((double *)out->values)[at] = (double)(bits >> 11) * 0x1p-53;
    }
    return STATUS_OK;
}

static Status bind_random(Call *call) {
    if (call->count > 0) return STATUS_OK;
    const uint32_t number = call->builder->random_calls++;
    return call_keep(call, &number, sizeof number);
}

static Status evaluate_ordinal(const Expr *call, const Selection *rows, Column *out) {
    (void)call;
    TRY(column_allocate(PHYSICAL_I64, rows->count, rows->scratch, out, rows->error));
    for (uint32_t at = 0; at < rows->count; at++)
        ((uint64_t *)out->values)[at] =
            rows->evaluation->first_row_number + selection_row(rows, at);
    return STATUS_OK;
}

static Status evaluate_retracts(const Expr *call, const Selection *rows, Column *out) {
    TRY(column_allocate(type_physical(call->type), rows->count, rows->scratch, out, rows->error));
    for (uint32_t at = 0; at < rows->count; at++)
        ((uint8_t *)out->values)[at] =
            batch_retracts(rows->evaluation->rows, selection_row(rows, at));
    return STATUS_OK;
}

/* clang-format off */
const Function math_functions[] = {
    {"square", {ARG_DOUBLE}, TYPE_DOUBLE, .real = square, .row = apply_real},
    {"sqrt", {ARG_DOUBLE}, TYPE_DOUBLE, .real = sqrt, .row = apply_real},
    {"cbrt", {ARG_DOUBLE}, TYPE_DOUBLE, .real = cbrt, .row = apply_real},
    {"exp", {ARG_DOUBLE}, TYPE_DOUBLE, .real = exp, .row = apply_real},
    {"ln", {ARG_DOUBLE}, TYPE_DOUBLE, .real = log, .row = apply_real},
    {"log10", {ARG_DOUBLE}, TYPE_DOUBLE, .real = log10, .row = apply_real},
    {"log2", {ARG_DOUBLE}, TYPE_DOUBLE, .real = log2, .row = apply_real},
    {"sin", {ARG_DOUBLE}, TYPE_DOUBLE, .real = sin, .row = apply_real},
    {"cos", {ARG_DOUBLE}, TYPE_DOUBLE, .real = cos, .row = apply_real},
    {"tan", {ARG_DOUBLE}, TYPE_DOUBLE, .real = tan, .row = apply_real},
    {"cot", {ARG_DOUBLE}, TYPE_DOUBLE, .real = cotangent, .row = apply_real},
    {"asin", {ARG_DOUBLE}, TYPE_DOUBLE, .real = asin, .row = apply_real},
    {"acos", {ARG_DOUBLE}, TYPE_DOUBLE, .real = acos, .row = apply_real},
    {"atan", {ARG_DOUBLE}, TYPE_DOUBLE, .real = atan, .row = apply_real},
    {"degrees", {ARG_DOUBLE}, TYPE_DOUBLE, .real = degrees, .row = apply_real},
    {"radians", {ARG_DOUBLE}, TYPE_DOUBLE, .real = radians, .row = apply_real},
    {"power", {ARG_DOUBLE, ARG_DOUBLE}, TYPE_DOUBLE, .row = power},
    {"atan2", {ARG_DOUBLE, ARG_DOUBLE}, TYPE_DOUBLE, .row = arctangent2},
    {"log", {ARG_DOUBLE, ARG_DOUBLE}, TYPE_DOUBLE, .optional = 1, .row = logarithm},
    {"pi", {ARG_NONE}, TYPE_DOUBLE, .row = pi},
    {"rand", {ARG_INTEGER}, TYPE_DOUBLE, .optional = 1, .is_volatile = true,
     .bind = bind_random, .evaluate = evaluate_random},
    {"row_ordinal", {ARG_NONE}, TYPE_BIGINT, .is_volatile = true, .is_syntax = true,
     .evaluate = evaluate_ordinal},
    {"row_retracts", {ARG_NONE}, TYPE_BOOLEAN, .is_volatile = true, .is_syntax = true,
     .evaluate = evaluate_retracts},
    {0},
};
/* clang-format on */
