/* Text to values, by the rules of CAST. Nothing depends on the locale or the host's time zone. */
#pragma once

#include "value/value.h"

typedef enum {
    PARSE_OK,
    PARSE_INEXACT, /* succeeded, but rounded a decimal or cut a time's fraction */
    PARSE_MALFORMED,
    PARSE_OUT_OF_RANGE,
} ParseResult;

static inline bool parse_succeeded(ParseResult result) { return result <= PARSE_INEXACT; }

/* Reads `text` as a value of `type`. Spaces around it are ignored unless the type is text, which
 * must be UTF-8 (and well formed, for JSON) and stays borrowed. Reads no byte outside `text`. */
ParseResult parse_value(Bytes text, Type type, Value *out);

/* The parts of parse_value(), for text that has no spaces around it. */
ParseResult parse_integer(Bytes text, Type type, int64_t *out);
ParseResult parse_decimal(Bytes text, Type type, int128 *out);
ParseResult parse_double(Bytes text, double *out);
ParseResult parse_date(Bytes text, int64_t *date_us);
ParseResult parse_time(Bytes text, int64_t *time_us);
ParseResult parse_timestamp(Bytes text, int64_t *timestamp_us);

/* Reads any number, multiplies it by 10 to the `shift`, and cuts the result toward zero. */
ParseResult parse_truncated(Bytes text, int shift, int64_t *out);

/* `text` without the spaces that parse_value() ignores. */
Bytes parse_trim(Bytes text);
