/* Chooses the parser for a type. Numbers are in parse_number.c, and times in parse_time.c. */
#include "value/parse.h"

#include "base/name.h"
#include "base/utf8.h"
#include "value/decimal.h"
#include "value/json_text.h"

static bool is_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

Bytes parse_trim(Bytes text) {
    while (text.length > 0 && is_space(text.data[0]))
        text = (Bytes){text.data + 1, text.length - 1};
    while (text.length > 0 && is_space(text.data[text.length - 1]))
        text.length--;
    return text;
}

static ParseResult parse_boolean(Bytes text, uint8_t *out) {
    *out = name_matches(text, "true");
    return *out || name_matches(text, "false") ? PARSE_OK : PARSE_MALFORMED;
}

static ParseResult parse_text(Bytes text, Type type, Value *out) {
    bool is_valid = type.kind == TYPE_JSON ? json_is_valid(text) : utf8_is_valid(text);
    if (!is_valid) return PARSE_MALFORMED;
    *out = value_text(text);
    return PARSE_OK;
}

static ParseResult parse_decimal_value(Bytes text, Type type, Value *out) {
    int128 unscaled = 0;
    ParseResult result = parse_decimal(text, type, &unscaled);
    if (parse_succeeded(result)) *out = value_decimal(type, unscaled);
    return result;
}

ParseResult parse_value(Bytes text, Type type, Value *out) {
    *out = (Value){.wide = 0};
    if (type_is_text(type)) return parse_text(text, type, out);
    text = parse_trim(text);
    if (type_is_integer(type)) return parse_integer(text, type, &out->integer);
    if (type_is_floating(type)) return parse_double(text, &out->real);
    switch (type.kind) {
    case TYPE_BOOLEAN: return parse_boolean(text, &out->boolean);
    case TYPE_DECIMAL: return parse_decimal_value(text, type, out);
    case TYPE_DATE: return parse_date(text, &out->integer);
    case TYPE_TIME: return parse_time(text, &out->integer);
    case TYPE_TIMESTAMP: return parse_timestamp(text, &out->integer);
    default: return PARSE_MALFORMED;
    }
}
