/* JSON as text (RFC 8259), one value at a time: what the JSON functions and the careful path of
 * the JSON reader share. Nothing here reads outside the bytes that it is given. */
#pragma once

#include "value/value.h"

typedef struct {
    const char *at;
    const char *end;
    const char *fault; /* after a call has returned false: what is wrong at `at`, as a phrase */
} JsonCursor;

static inline JsonCursor json_cursor(Bytes text) {
    return (JsonCursor){text.data, text.data + text.length, NULL};
}

void json_skip_space(JsonCursor *cursor);

/* Skips space and then one value, which it checks in full. `*value` is that value as written, with
 * its quotes or brackets. Nesting past MAX_DEPTH is a fault. */
bool json_take_value(JsonCursor *cursor, Bytes *value);

/* Whether `text` is one value and nothing else but space. */
bool json_is_valid(Bytes text);

/* Decodes what stands between a valid string's quotes into `out`, which has room for
 * `escaped.length` bytes, and returns the length. A lone surrogate becomes U+FFFD. */
size_t json_unescape(Bytes escaped, char *out);

/* Appends UTF-8 text as a JSON string, with its quotes. */
void json_print_string(Bytes text, Buffer *out);

/* Appends valid JSON without the space between its tokens. */
void json_print_compact(Bytes json, Buffer *out);

/* Appends a value as JSON. Decimals are numbers, and the type JSON is embedded as it is. Times, and
 * doubles that are not finite, are strings. */
void json_print_value(Type type, const Value *value, Buffer *out);
