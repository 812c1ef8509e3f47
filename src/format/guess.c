#include "format/guess.h"

#include "format/cells.h"
#include "value/parse.h"

enum {
    SEEN_BOOLEAN = 1 << 0,
    SEEN_INTEGER = 1 << 1,
    SEEN_LONG_INTEGER = 1 << 2, /* a BIGINT that a double might round */
    SEEN_FRACTION = 1 << 3,
    SEEN_NON_FINITE = 1 << 4, /* NaN or Inf, which among other words are words too */
    SEEN_DATE = 1 << 5,
    SEEN_TIMESTAMP = 1 << 6,
    SEEN_TIME = 1 << 7,
    SEEN_TEXT = 1 << 8,
    SEEN_NESTED = 1 << 9,
};

/* A type is chosen if some value calls for it and all the others can live with it. */
static const struct {
    TypeKind kind;
    Guess calls_for;
    Guess allows;
} choices[] = {
    {TYPE_BOOLEAN, SEEN_BOOLEAN, 0},
    {TYPE_BIGINT, SEEN_INTEGER | SEEN_LONG_INTEGER, 0},
    {TYPE_DOUBLE, SEEN_FRACTION | SEEN_INTEGER, SEEN_NON_FINITE},
    {TYPE_DATE, SEEN_DATE, 0},
    {TYPE_TIMESTAMP, SEEN_TIMESTAMP, SEEN_DATE},
    {TYPE_TIME, SEEN_TIME, 0},
    {TYPE_JSON, SEEN_NESTED, ~0U},
};

static Guess guess_number(Bytes text) {
    if (has_leading_zero(text)) return SEEN_TEXT;
    int64_t integer;
    ParseResult result = parse_integer(text, type_of(TYPE_BIGINT), &integer);
    if (result == PARSE_OUT_OF_RANGE) return SEEN_TEXT;
    if (result == PARSE_OK)
        return integer > MAX_EXACT_INTEGER || integer < -MAX_EXACT_INTEGER ? SEEN_LONG_INTEGER
                                                                           : SEEN_INTEGER;
    double real;
    if (parse_double(text, &real) != PARSE_OK) return SEEN_TEXT;
    return isfinite(real) ? SEEN_FRACTION : SEEN_NON_FINITE;
}

static Guess guess_time(Bytes text) {
    int64_t time_us;
    if (parse_succeeded(parse_date(text, &time_us))) return SEEN_DATE;
    if (parse_succeeded(parse_timestamp(text, &time_us))) return SEEN_TIMESTAMP;
    return parse_succeeded(parse_time(text, &time_us)) ? SEEN_TIME : SEEN_TEXT;
}

Guess guess_text(Bytes text) {
    text = parse_trim(text);
    if (text.length == 0) return 0;
    Guess guess = guess_number(text);
    if (guess != SEEN_TEXT) return guess;
    Value value;
    if (parse_value(text, type_of(TYPE_BOOLEAN), &value) == PARSE_OK) return SEEN_BOOLEAN;
    return guess_time(text);
}

Guess guess_json(Bytes value) {
    switch (value.data[0]) {
    case 'n': return 0;
    case 't':
    case 'f': return SEEN_BOOLEAN;
    case '{':
    case '[': return SEEN_NESTED;
    case '"': break;
    default: return guess_number(value);
    }
    /* JSON has no other way to write these doubles. */
    Bytes text = cell_contents(value);
    return guess_number(text) == SEEN_NON_FINITE ? SEEN_NON_FINITE : guess_time(text);
}

Guess guess_of_type(Type type) {
    switch (type.kind) {
    case TYPE_BOOLEAN: return SEEN_BOOLEAN;
    case TYPE_BIGINT: return SEEN_INTEGER;
    case TYPE_DOUBLE: return SEEN_FRACTION;
    case TYPE_DATE: return SEEN_DATE;
    case TYPE_TIMESTAMP: return SEEN_TIMESTAMP;
    case TYPE_TIME: return SEEN_TIME;
    default: return SEEN_TEXT;
    }
}

Type guess_type(Guess guess) {
    for (size_t at = 0; at < LENGTH(choices); at++) {
        Guess others = guess & ~choices[at].calls_for;
        if (others != guess && (others & ~choices[at].allows) == 0)
            return type_of(choices[at].kind);
    }
    return type_of(TYPE_VARCHAR);
}

bool guess_is_text(Guess guess) { return (guess & SEEN_TEXT) != 0; }
