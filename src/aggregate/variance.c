/* The variances and standard deviations. Both methods find the sum of the squared distances from
 * the mean without subtracting two large rounded numbers, so a large mean costs no accuracy. */
#include "aggregate/power_sums.h"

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

static Status powers_value(const MethodContext *context, const void *state, Arena *scratch,
                           Value *out, Error *error) {
    (void)scratch;
    const PowerSums *powers = state;
    double sums[MAX_DEGREE + 1] = {0};
    if (powers->count > 0 && !power_sums_about_mean(powers, 2, sums)) return fail_memory(error);
    *out = spread_of(context, sums[2], powers->count);
    return STATUS_OK;
}

static const Method POWERS = {
    .state_bytes = POWER_SUMS_BYTES(2),
    .add = power_sums_add,
    .value = powers_value,
    .remove = power_sums_remove,
    .merge = power_sums_merge,
    .save = power_sums_save,
    .restore = power_sums_restore,
    .release = power_sums_release,
};

static Status bind_spread(ExprBuilder *builder, const AggregateRequest *request,
                          Aggregate *aggregate) {
    (void)request;
    aggregate->method = &MOMENTS;
    aggregate->removing_method = &POWERS;
    return aggregate_of_doubles(builder, aggregate);
}

const AggregateFunction AGGREGATE_VAR_POP = {"VAR_POP", 1, 1, bind_spread, .degree = 2};
const AggregateFunction AGGREGATE_VAR_SAMP = {"VAR_SAMP", 1, 1, bind_spread, .degree = 2};
const AggregateFunction AGGREGATE_STDDEV_POP = {"STDDEV_POP", 1, 1, bind_spread, .degree = 2};
const AggregateFunction AGGREGATE_STDDEV_SAMP = {"STDDEV_SAMP", 1, 1, bind_spread, .degree = 2};
