/* Which type suits a column, going by the values seen in it. */
#pragma once

#include "value/type.h"
#include "value/word.h"

/* A set of the kinds of value seen, to be joined with `|`. NULL adds none. */
typedef unsigned Guess;

/* A double holds every integer up to this one. */
#define MAX_EXACT_INTEGER (INT64_C(1) << 53)

Guess guess_text(Bytes text);

/* For a well-formed JSON value. A string may be a time, but is never taken for a number. */
Guess guess_json(Bytes value);

/* The least that leads to `type`. */
Guess guess_of_type(Type type);

/* VARCHAR if nothing was seen, or if no other type keeps all that was. */
Type guess_type(Guess guess);

/* Whether no further value of a CSV column can change the result. */
bool guess_is_text(Guess guess);

/* A number such as 007 is a code, whose zeros must be kept. */
static ALWAYS_INLINE bool has_leading_zero(Bytes text) {
    return text.length > 1 && text.data[0] == '0' && ascii_is_digit(text.data[1]);
}
