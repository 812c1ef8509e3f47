/* The functions that measure, join, cut and pad text. They count code points, from 1. */
#include "base/limits.h"
#include "expr/characters.h"
#include "expr/invocation.h"

static Status length(Invocation *call) {
    return yield_integer(call, (int64_t)utf8_count(text_argument(call, 0)));
}

static Status code_of(Invocation *call) {
    Bytes text = text_argument(call, 0);
    uint32_t code = 0;
    if (text.length > 0) utf8_decode(text, &code);
    return yield_integer(call, code);
}

static Status character_of(Invocation *call) {
    int64_t code = integer_argument(call, 0);
    if (code < 0 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return fail(call->error, STATUS_BAD_VALUE, "no character has the code %lld",
                    (long long)code);
    char bytes[UTF8_MAX_BYTES];
    write_text(call, (Bytes){bytes, utf8_encode((uint32_t)code, bytes)});
    return yield_written(call);
}

static Status concat(Invocation *call) {
    for (uint32_t index = 0; index < call->count; index++)
        write_text(call, text_argument(call, index));
    return yield_written(call);
}

static Status concat_with_separator(Invocation *call) {
    if (call->arguments[0].is_null) return yield_null(call);
    Bytes separator = bytes_of("");
    for (uint32_t index = 1; index < call->count; index++) {
        if (call->arguments[index].is_null) continue;
        write_text(call, separator);
        write_text(call, text_argument(call, index));
        separator = text_argument(call, 0);
    }
    return yield_written(call);
}

static Status reverse(Invocation *call) {
    for (Bytes rest = text_argument(call, 0); rest.length > 0;) {
        Bytes last = last_characters(rest, 1);
        write_text(call, last);
        rest.length -= last.length;
    }
    return yield_written(call);
}

static Status write_repeated(Invocation *call, Bytes text, int64_t times) {
    if (text.length == 0) return STATUS_OK;
    if (times > MAX_RECORD_BYTES / (int64_t)text.length) return fail_text_too_long(call);
    for (; times > 0; times--)
        write_text(call, text);
    return STATUS_OK;
}

static Status repeat(Invocation *call) {
    TRY(write_repeated(call, text_argument(call, 0), integer_argument(call, 1)));
    return yield_written(call);
}

static Status substring(Invocation *call) {
    Bytes text = text_argument(call, 0);
    int64_t start = integer_argument(call, 1);
    int64_t count = integer_argument_or(call, 2, INT64_MAX);
    if (count < 0)
        return fail(call->error, STATUS_BAD_VALUE, "negative length %lld", (long long)count);
    if (start > 0) text = skip_characters(text, start - 1);
    if (start < 0) text = last_characters(text, start < -(int64_t)utf8_count(text) ? 0 : -start);
    return yield_slice(call, call->count > 2 ? first_characters(text, count) : text);
}

static Status left(Invocation *call) {
    return yield_slice(call, first_characters(text_argument(call, 0), integer_argument(call, 1)));
}

static Status right(Invocation *call) {
    return yield_slice(call, last_characters(text_argument(call, 0), integer_argument(call, 1)));
}

/* The `variant` of the functions that work at either end. */
enum { AT_START = 1, AT_END = 2 };

static Status trim(Invocation *call) {
    int ends = call->expr->function->variant;
    Bytes text = text_argument(call, 0);
    Bytes unwanted = text_argument_or(call, 1, " ");
    while ((ends & AT_START) && text.length > 0 &&
           bytes_find(unwanted, first_characters(text, 1)) != NOT_FOUND)
        text = skip_characters(text, 1);
    while ((ends & AT_END) && text.length > 0 &&
           bytes_find(unwanted, last_characters(text, 1)) != NOT_FOUND)
        text.length -= last_characters(text, 1).length;
    return yield_slice(call, text);
}

static Status pad(Invocation *call) {
    int end = call->expr->function->variant;
    Bytes text = text_argument(call, 0);
    Bytes filler = text_argument_or(call, 2, " ");
    int64_t wanted = integer_argument(call, 1);
    int64_t present = (int64_t)utf8_count(text);
    int64_t period = (int64_t)utf8_count(filler);
    if (wanted <= present || period == 0) return yield_slice(call, first_characters(text, wanted));

    if (end == AT_END) write_text(call, text);
    TRY(write_repeated(call, filler, (wanted - present) / period));
    write_text(call, first_characters(filler, (wanted - present) % period));
    if (end == AT_START) write_text(call, text);
    return yield_written(call);
}

/* clang-format off */
const Function text_functions[] = {
    {"length", {ARG_TEXT}, TYPE_INT, .row = length},
    {"char_length", {ARG_TEXT}, TYPE_INT, .row = length},
    {"character_length", {ARG_TEXT}, TYPE_INT, .row = length},
    {"ascii", {ARG_TEXT}, TYPE_INT, .row = code_of},
    {"chr", {ARG_INTEGER}, TYPE_VARCHAR, .row = character_of},
    {"||", {ARG_PRINTED, ARG_PRINTED}, TYPE_VARCHAR, .is_syntax = true, .row = concat},
    {"concat", {ARG_PRINTED}, TYPE_VARCHAR, .is_variadic = true, .row = concat},
    {"concat_ws", {ARG_TEXT, ARG_PRINTED}, TYPE_VARCHAR, .is_variadic = true, .sees_nulls = true,
     .row = concat_with_separator},
    {"reverse", {ARG_TEXT}, TYPE_VARCHAR, .row = reverse},
    {"repeat", {ARG_TEXT, ARG_INTEGER}, TYPE_VARCHAR, .row = repeat},
    {"substring", {ARG_TEXT, ARG_INTEGER, ARG_INTEGER}, TYPE_VARCHAR, .optional = 1,
     .row = substring},
    {"substr", {ARG_TEXT, ARG_INTEGER, ARG_INTEGER}, TYPE_VARCHAR, .optional = 1, .row = substring},
    {"left", {ARG_TEXT, ARG_INTEGER}, TYPE_VARCHAR, .row = left},
    {"right", {ARG_TEXT, ARG_INTEGER}, TYPE_VARCHAR, .row = right},
    {"trim", {ARG_TEXT, ARG_TEXT}, TYPE_VARCHAR, .optional = 1, .variant = AT_START | AT_END,
     .row = trim},
    {"btrim", {ARG_TEXT, ARG_TEXT}, TYPE_VARCHAR, .optional = 1, .variant = AT_START | AT_END,
     .row = trim},
    {"ltrim", {ARG_TEXT, ARG_TEXT}, TYPE_VARCHAR, .optional = 1, .variant = AT_START, .row = trim},
    {"rtrim", {ARG_TEXT, ARG_TEXT}, TYPE_VARCHAR, .optional = 1, .variant = AT_END, .row = trim},
    {"lpad", {ARG_TEXT, ARG_INTEGER, ARG_TEXT}, TYPE_VARCHAR, .optional = 1, .variant = AT_START,
     .row = pad},
    {"rpad", {ARG_TEXT, ARG_INTEGER, ARG_TEXT}, TYPE_VARCHAR, .optional = 1, .variant = AT_END,
     .row = pad},
    {0},
};
/* clang-format on */
