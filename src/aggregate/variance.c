/* The variances and standard deviations. Both methods find the sum of the squared distances from
 * the mean without subtracting two large rounded numbers, so a large mean costs no accuracy. */
#include "aggregate/aggregate.h"
#include "aggregate/exact_sum.h"

static Value spread_of(const MethodContext *context, double squared_distances, int64_t count) {
    const AggregateFunction *function = context->aggregate->function;
    bool is_sample = function == &AGGREGATE_VAR_SAMP || function == &AGGREGATE_STDDEV_SAMP;
    bool is_root = function == &AGGREGATE_STDDEV_POP || function == &AGGREGATE_STDDEV_SAMP;
    int64_t divisor = count - is_sample;
    if (divisor <= 0) return value_null();
    double variance = squared_distances / (double)divisor;
    return value_real(is_root ? sqrt(variance) : variance);
}

/* ---- Updating the mean (Welford, 1962), and merging two (Chan, Golub and LeVeque, 1979) ---- */

typedef struct {
    int64_t count;
    double mean;
    double squared_distances;
} Moments;

static Status moments_add(const MethodContext *context, const MethodRows *rows, Error *error) {
    (void)context;
    (void)error;
    const double *values = rows->columns[0].values;
    for (uint32_t row = 0; row < rows->count; row++) {
        Moments *moments = method_state(rows, row);
        if (!moments) continue;
        double distance = values[row] - moments->mean;
        moments->count++;
        moments->mean += distance / (double)moments->count;
        moments->squared_distances += distance * (values[row] - moments->mean);
    }
    return STATUS_OK;
}

static Status moments_merge(const MethodContext *context, void *target, const void *source,
                            Error *error) {
    (void)context;
    (void)error;
    Moments *moments = target;
    const Moments *other = source;
    if (other->count == 0) return STATUS_OK;
    double distance = other->mean - moments->mean;
    double shift = distance * ((double)other->count / (double)(moments->count + other->count));
    moments->squared_distances +=
        other->squared_distances + distance * (shift * (double)moments->count);
    moments->mean += shift;
    moments->count += other->count;
    return STATUS_OK;
}

static Status moments_value(const MethodContext *context, const void *state, Arena *scratch,
                            Value *out, Error *error) {
    (void)scratch;
    (void)error;
    const Moments *moments = state;
    *out = spread_of(context, moments->squared_distances, moments->count);
    return STATUS_OK;
}

static const Method MOMENTS = {
    .state_bytes = sizeof(Moments),
    .add = moments_add,
    .value = moments_value,
    .merge = moments_merge,
};

/* ---- Exact sums of the values and their squares, from which rows can be taken back ---- */

enum { PARTS = 4 }; /* enough doubles to hold a sum of squares of like size in full */

typedef struct {
    int64_t count;
    ExactSum values;
    ExactSum squares;
} Powers;

static Status slide(const MethodContext *context, const MethodRows *rows, int sign, Error *error) {
    const double *values = rows->columns[0].values;
    for (uint32_t row = 0; row < rows->count; row++) {
        Powers *powers = method_state(rows, row);
        if (!powers) continue;
        double value = values[row];
        powers->count += sign;
        if (!exact_sum_add(&powers->values, value, sign, context->memory) ||
            !exact_sum_add_product(&powers->squares, value, value, sign, context->memory))
            return fail_memory(error);
    }
    return STATUS_OK;
}

static Status powers_add(const MethodContext *context, const MethodRows *rows, Error *error) {
    return slide(context, rows, 1, error);
}

static Status powers_remove(const MethodContext *context, const MethodRows *rows, Error *error) {
    return slide(context, rows, -1, error);
}

/* Writes doubles that add up to the sum, largest first, and returns how many. */
static size_t split(const ExactSum *sum, double parts[PARTS]) {
    uint64_t limbs[EXACT_SUM_LIMBS] = {0};
    ExactSum rest = exact_sum_over(limbs);
    size_t count = 0;
    bool goes_on = exact_sum_merge(&rest, sum, NULL);
    while (goes_on && count < PARTS) {
        double part = exact_sum_value(&rest);
        if (part == 0) break;
        parts[count++] = part;
        goes_on = isfinite(part) && exact_sum_add(&rest, part, -1, NULL);
    }
    return count;
}

/* count × Σx² − (Σx)², which is `count` times the squared distances. */
static Status powers_value(const MethodContext *context, const void *state, Arena *scratch,
                           Value *out, Error *error) {
    (void)scratch;
    const Powers *powers = state;
    double count = (double)powers->count;
    uint64_t limbs[EXACT_SUM_LIMBS] = {0};
    ExactSum scaled = exact_sum_over(limbs);
    double parts[PARTS];
    bool added = true;

    size_t part_count = split(&powers->squares, parts);
    for (size_t i = 0; i < part_count; i++)
        added &= exact_sum_add_product(&scaled, count, parts[i], 1, NULL);
    part_count = split(&powers->values, parts);
    for (size_t i = 0; i < part_count; i++)
        for (size_t j = 0; j < part_count; j++)
            added &= exact_sum_add_product(&scaled, -parts[i], parts[j], 1, NULL);
    if (!added) return fail_memory(error);

    double total = exact_sum_value(&scaled);
    if (total < 0) total = 0; /* squares that underflowed */
    *out = spread_of(context, total / count, powers->count);
    return STATUS_OK;
}

static void powers_save(const MethodContext *context, const void *state, Buffer *out) {
    (void)context;
    const Powers *powers = state;
    write_i64(out, powers->count);
    exact_sum_save(&powers->values, out);
    exact_sum_save(&powers->squares, out);
}

static Status powers_restore(const MethodContext *context, void *state, Reader *in, Error *error) {
    Powers *powers = state;
    powers->count = read_i64(in);
    if (!exact_sum_restore(&powers->values, in, context->memory) ||
        !exact_sum_restore(&powers->squares, in, context->memory))
        return fail_memory(error);
    return STATUS_OK;
}

static void powers_release(const MethodContext *context, void *state) {
    Powers *powers = state;
    exact_sum_release(&powers->values, context->memory);
    exact_sum_release(&powers->squares, context->memory);
}

static const Method POWERS = {
    .state_bytes = sizeof(Powers),
    .add = powers_add,
    .value = powers_value,
    .remove = powers_remove,
    .save = powers_save,
    .restore = powers_restore,
    .release = powers_release,
};

static Status bind_spread(ExprBuilder *builder, const AggregateRequest *request,
                          Aggregate *aggregate) {
    TRY(aggregate_require_number(builder, aggregate));
    aggregate->type = type_of(TYPE_DOUBLE);
    aggregate->method = &MOMENTS;
    aggregate->removing_method = &POWERS;
    return expr_cast(builder, request->arguments[0], aggregate->type, CAST_EXPLICIT,
                     &aggregate->arguments[0]);
}

const AggregateFunction AGGREGATE_VAR_POP = {"VAR_POP", 1, 1, .bind = bind_spread};
const AggregateFunction AGGREGATE_VAR_SAMP = {"VAR_SAMP", 1, 1, .bind = bind_spread};
const AggregateFunction AGGREGATE_STDDEV_POP = {"STDDEV_POP", 1, 1, .bind = bind_spread};
const AggregateFunction AGGREGATE_STDDEV_SAMP = {"STDDEV_SAMP", 1, 1, .bind = bind_spread};
