/* Between timestamps and numbers that count from 1970. */
#include "base/integer.h"
#include "expr/call.h"
#include "expr/invocation.h"
#include "value/calendar.h"

enum { MICROSECOND_PLACES = 6, NANOSECOND_PLACES = 9 };

/* The first argument counts units of 10^-`places` seconds. */
static Status yield_from_count(Invocation *call, int places) {
    if (type_is_floating(argument_type(call, 0))) {
        double count_us = round(real_argument(call, 0) * pow(10, MICROSECOND_PLACES - places));
        return yield_instant(call, fabs(count_us) < 0x1p63 ? (int64_t)count_us : INT64_MAX);
    }
    const Decimal unit_seconds = {1, places};
    int128 count_us;
    if (!decimal_multiply(decimal_argument(call, 0), unit_seconds, MICROSECOND_PLACES, ROUND_FLOOR,
                          &count_us))
        return fail_overflow(call);
    return yield_instant(call, count_us);
}

static Status from_given_unit(Invocation *call) {
    int64_t places = integer_argument_or(call, 1, 3);
    if (places >= 0 && places <= NANOSECOND_PLACES) return yield_from_count(call, (int)places);
    Status status = fail(call->error, STATUS_BAD_VALUE, "precision %lld is not between 0 and 9",
                         (long long)places);
    error_hint(call->error, "Use 0 for seconds and 3 for milliseconds.");
    return status;
}

/* Takes the coarsest unit in which the number is less than a thousand years. */
static Status from_guessed_unit(Invocation *call) {
    const int64_t seconds_in_1000_years = 31536000000;
    int places = 0;
    for (int64_t rest = integer_argument(call, 0); rest >= seconds_in_1000_years; rest /= 1000)
        places += 3;
    return yield_from_count(call, places);
}

static Status to_epoch_millis(Invocation *call) {
    return yield_integer(call, floor_divide(integer_argument(call, 0), US_PER_MILLISECOND));
}

static Status text_constant(ExprBuilder *builder, const char *text, const Expr **out) {
    return expr_constant(builder, type_of(TYPE_VARCHAR), value_text(bytes_of(text)), out);
}

/* FROM_UNIXTIME(n, f) is DATE_FORMAT(TO_TIMESTAMP_LTZ(n, 0), f). */
static Status bind_from_unixtime(Call *call) {
    ExprBuilder *builder = call->builder;
    const Expr *seconds[] = {call->arguments[0], NULL};
    const Expr *formatted[] = {NULL, call->arguments[call->count - 1]};
    TRY(expr_constant(builder, type_of(TYPE_INT), value_integer(0), &seconds[1]));
    TRY(expr_call(builder, "to_timestamp_ltz", seconds, 2, &formatted[0]));
    if (call->count == 1) TRY(text_constant(builder, "yyyy-MM-dd HH:mm:ss", &formatted[1]));
    return expr_call(builder, "date_format", formatted, 2, &call->replacement);
}

/* UNIX_TIMESTAMP is EXTRACT(EPOCH FROM t), of the clock, of a timestamp, or of text read as one. */
static Status bind_unix_timestamp(Call *call) {
    ExprBuilder *builder = call->builder;
    const Expr *extracted[2];
    TRY(text_constant(builder, "epoch", &extracted[0]));
    if (call->count == 0)
        TRY(expr_call(builder, "current_timestamp", NULL, 0, &extracted[1]));
    else if (call->count == 1 && !type_is_text(call_type(call, 0)))
        extracted[1] = call->arguments[0];
    else
        TRY(expr_call(builder, "to_timestamp", call->arguments, call->count, &extracted[1]));
    return expr_call(builder, "extract", extracted, 2, &call->replacement);
}

/* clang-format off */
const Function epoch_functions[] = {
    {"to_timestamp_ltz", {ARG_NUMBER, ARG_INTEGER}, TYPE_TIMESTAMP, .optional = 1,
     .row = from_given_unit},
    {"to_timestamp_tz", {ARG_INTEGER}, TYPE_TIMESTAMP, .row = from_guessed_unit},
    {"to_epoch_millis", {ARG_TIMESTAMP}, TYPE_BIGINT, .row = to_epoch_millis},
    {"from_unixtime", {ARG_NUMBER, ARG_TEXT}, .optional = 1, .bind = bind_from_unixtime},
    {"unix_timestamp", {ARG_ANY, ARG_TEXT}, .optional = 2, .bind = bind_unix_timestamp},
    {0},
};
/* clang-format on */
