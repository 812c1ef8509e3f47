/* GEOMEAN, SUMSQ, SKEWNESS and KURTOSIS. The last two are the forms for a sample that Joanes and
 * Gill (1998) call G1 and G2. */
#include "aggregate/power_sums.h"

/* A negative value has no logarithm, and leaves the mean undefined. */
static Status geomean_value(const MethodContext *context, const void *state, Arena *scratch,
                            Value *out, Error *error) {
    (void)context;
    (void)scratch;
    (void)error;
    const PowerSums *logarithms = state;
    double mean = exact_sum_value(&logarithms->sums[0]) / (double)logarithms->count;
    *out = isnan(mean) ? value_null() : value_real(exp2(mean));
    return STATUS_OK;
}

static Status shape_value(const MethodContext *context, const void *state, Arena *scratch,
                          Value *out, Error *error) {
    (void)scratch;
    const PowerSums *powers = state;
    int degree = context->aggregate->function->degree;
    *out = value_null();
    if (powers->count < degree) return STATUS_OK;
    double sums[MAX_DEGREE + 1] = {0};
    if (!power_sums_about_mean(powers, degree, sums)) return fail_memory(error);
    double n = (double)powers->count;
    double variance = sums[2] / (n - 1);
    if (variance == 0) return STATUS_OK;
    if (context->aggregate->function == &AGGREGATE_SKEWNESS) {
        *out = value_real(n / ((n - 1) * (n - 2)) * (sums[3] / variance / sqrt(variance)));
    } else {
        double fourths = n * (n + 1) / (n - 1) * (sums[4] / variance / variance);
        *out = value_real((fourths - 3 * (n - 1) * (n - 1)) / ((n - 2) * (n - 3)));
    }
    return STATUS_OK;
}

static const Method LOGARITHMS = {
    .state_bytes = POWER_SUMS_BYTES(1),
    .add = power_sums_add,
    .value = geomean_value,
    .remove = power_sums_remove,
    .merge = power_sums_merge,
    .save = power_sums_save,
    .restore = power_sums_restore,
    .release = power_sums_release,
};

static const Method SHAPE = {
    .state_bytes = POWER_SUMS_BYTES(MAX_DEGREE),
    .add = power_sums_add,
    .value = shape_value,
    .remove = power_sums_remove,
    .merge = power_sums_merge,
    .save = power_sums_save,
    .restore = power_sums_restore,
    .release = power_sums_release,
};

static Status bind_statistic(ExprBuilder *builder, const AggregateRequest *request,
                             Aggregate *aggregate) {
    (void)request;
    aggregate->method = aggregate->function == &AGGREGATE_GEOMEAN ? &LOGARITHMS : &SHAPE;
    return aggregate_of_doubles(builder, aggregate);
}

/* It is SUM(x * x), so DISTINCT could not tell x from −x. */
static Status bind_sum_of_squares(ExprBuilder *builder, const AggregateRequest *request,
                                  Aggregate *aggregate) {
    TRY(aggregate_require_number(builder, aggregate));
    if (aggregate->distinct)
        return fail(builder->error, STATUS_UNSUPPORTED, "SUMSQ does not take DISTINCT");
    const Expr *factors[] = {request->arguments[0], request->arguments[0]};
    TRY(expr_call(builder, "*", factors, LENGTH(factors), &aggregate->arguments[0]));
    return AGGREGATE_SUM.bind(builder, request, aggregate);
}

const AggregateFunction AGGREGATE_GEOMEAN = {"GEOMEAN", 1, 1, bind_statistic, .degree = 1};
const AggregateFunction AGGREGATE_SKEWNESS = {"SKEWNESS", 1, 1, bind_statistic, .degree = 3};
const AggregateFunction AGGREGATE_KURTOSIS = {"KURTOSIS", 1, 1, bind_statistic, .degree = 4};
const AggregateFunction AGGREGATE_SUMSQ = {"SUMSQ", 1, 1, .bind = bind_sum_of_squares};
