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
