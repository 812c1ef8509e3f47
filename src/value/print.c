/* Chooses the printer for a type, and spells SQL literals. Numbers are in print_number.c, and times
 * in print_time.c. */
#include "value/print.h"

#include "base/integer.h"
#include "value/calendar.h"
#include "value/decimal.h"

static char *print_timestamp(int64_t timestamp_us, char *out) {
    out = print_date(timestamp_us, out);
    *out++ = ' ';
    return print_time(floor_modulo(timestamp_us, US_PER_DAY), out);
}

static char *print_by_type(Type type, const Value *value, char *out) {
    switch (type.kind) {
    case TYPE_BOOLEAN: return stpcpy(out, value->boolean ? "true" : "false");
    case TYPE_DECIMAL: return print_decimal(decimal_of(type, value).digits, type, out);
    case TYPE_REAL:
    case TYPE_DOUBLE: return print_double(value->real, out);
    case TYPE_DATE: return print_date(value->integer, out);
    case TYPE_TIME: return print_time(value->integer, out);
    case TYPE_TIMESTAMP: return print_timestamp(value->integer, out);
    case TYPE_INTERVAL: return print_interval(value->integer, out);
    case TYPE_INTERVAL_MONTHS: return print_months(value->integer, out);
    default: return print_integer(value->integer, out);
    }
}

size_t print_scalar(Type type, const Value *value, char out[PRINT_MAX_BYTES]) {
    return (size_t)(print_by_type(type, value, out) - out);
}

void print_value(Type type, const Value *value, Buffer *out) {
    if (value->is_null) {
        buffer_append_string(out, "NULL");
    } else if (type_is_text(type)) {
        buffer_append(out, text_bytes(&value->text).data, value->text.length);
    } else {
        char *room = buffer_reserve(out, PRINT_MAX_BYTES);
        if (room) out->length += print_scalar(type, value, room);
    }
}

static void print_quoted(Type type, const Value *value, Buffer *out) {
    char scalar[PRINT_MAX_BYTES];
    Bytes text = type_is_text(type) ? text_bytes(&value->text)
                                    : (Bytes){scalar, print_scalar(type, value, scalar)};
    buffer_append_char(out, '\'');
    for (size_t at = 0; at < text.length; at++) {
        if (text.data[at] == '\'') buffer_append_char(out, '\'');
        buffer_append_char(out, text.data[at]);
    }
    buffer_append_char(out, '\'');
}

static void print_as_cast(Type type, const Value *value, Buffer *out) {
    buffer_append_string(out, "CAST(");
    print_quoted(type, value, out);
    buffer_format(out, " AS %s)", type_name(type).text);
}

/* Only an exponent tells a DOUBLE from a DECIMAL. */
static void print_double_literal(double real, Buffer *out) {
    char text[PRINT_MAX_BYTES];
    *print_double(real, text) = '\0';
    buffer_format(out, "%s%s", text, strchr(text, 'e') ? "" : "e0");
}

static void print_interval_literal(int64_t interval_us, Buffer *out) {
    static const struct {
        const char *name;
        int64_t length_us;
    } units[] = {
        {"WEEK", 7 * US_PER_DAY},  {"DAY", US_PER_DAY},       {"HOUR", US_PER_HOUR},
        {"MINUTE", US_PER_MINUTE}, {"SECOND", US_PER_SECOND}, {"MILLISECOND", US_PER_MILLISECOND},
    };
    for (size_t at = 0; at < LENGTH(units) && interval_us != 0; at++) {
        if (interval_us % units[at].length_us != 0) continue;
        long long count = interval_us / units[at].length_us;
        buffer_format(out, "INTERVAL '%lld' %s", count, units[at].name);
        return;
    }
    char seconds[PRINT_MAX_BYTES];
    Type microseconds = {TYPE_DECIMAL, DECIMAL_MAX_DIGITS, .scale = 6, .is_bare = true};
    *print_decimal(interval_us, microseconds, seconds) = '\0';
    buffer_format(out, "INTERVAL '%s' SECOND", seconds);
}

static void print_months_literal(long long months, Buffer *out) {
    if (months != 0 && months % 12 == 0)
        buffer_format(out, "INTERVAL '%lld' YEAR", months / 12);
    else
        buffer_format(out, "INTERVAL '%lld' MONTH", months);
}

void print_literal(Type type, const Value *value, Buffer *out) {
    switch (value->is_null ? TYPE_NULL : type.kind) {
    case TYPE_BOOLEAN: buffer_append_string(out, value->boolean ? "TRUE" : "FALSE"); break;
    case TYPE_REAL:
    case TYPE_DOUBLE:
        if (isfinite(value->real))
            print_double_literal(value->real, out);
        else
            print_as_cast(type, value, out);
        break;
    case TYPE_VARCHAR: print_quoted(type, value, out); break;
    case TYPE_JSON: print_as_cast(type, value, out); break;
    case TYPE_DATE:
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
        buffer_format(out, "%s ", type_name(type).text);
        print_quoted(type, value, out);
        break;
    case TYPE_INTERVAL: print_interval_literal(value->integer, out); break;
    case TYPE_INTERVAL_MONTHS: print_months_literal(value->integer, out); break;
    default: print_value(type, value, out); break;
    }
}
