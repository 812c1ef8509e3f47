/* JSON as text (RFC 8259), one value at a time: what the JSON functions and the careful path of
 * the JSON reader share. Nothing here reads outside the bytes that it is given. */
#pragma once

#include "value/value.h"
#include "value/word.h"

typedef struct {
    const char *at;
    const char *end;
    const char *fault; /* after a call has returned false: what is wrong at `at`, as a phrase */
    int depth;         /* how many objects and arrays are open */
} JsonCursor;

static inline JsonCursor json_cursor(Bytes text) {
    return (JsonCursor){text.data, text.data + text.length, NULL, 0};
}

/* How many bytes at the start of `text` a string can hold as they are, without an escape. */
static ALWAYS_INLINE size_t json_plain_length(Bytes text) {
    size_t at = 0;
    for (; at + WORD_BYTES <= text.length; at += WORD_BYTES) {
        uint64_t word = word_load(text.data + at);
        uint64_t special =
            word_flag_equal(word, '"') | word_flag_equal(word, '\\') | word_flag_below(word, ' ');
        if (special) return at + word_first_flag(special);
    }
    while (at < text.length && (uint8_t)text.data[at] >= ' ' && text.data[at] != '"' &&
           text.data[at] != '\\')
        at++;
    return at;
}

void json_skip_space(JsonCursor *cursor);

/* Skips space and then one value, which it checks in full. `*value` is that value as written, with
 * its quotes or brackets. Nesting past MAX_DEPTH is a fault. The text's encoding is not checked. */
bool json_take_value(JsonCursor *cursor, Bytes *value);

/* Steps through an object: from its `{` if `is_first`, else from the end of a member's value. Stops
 * at the next value, with `*key` as it stands between its quotes. Returns false past the `}`, and
 * on a fault. */
bool json_take_key(JsonCursor *cursor, bool is_first, Bytes *key);

/* Whether `text` is UTF-8, and one value and nothing else but space. */
bool json_is_valid(Bytes text);

/* Decodes what stands between a valid string's quotes into `out`, which has room for
 * `escaped.length` bytes, and returns the length. A lone surrogate becomes U+FFFD. */
size_t json_unescape(Bytes escaped, char *out);

/* Appends UTF-8 text as a JSON string, with its quotes. */
void json_print_string(Bytes text, Buffer *out);

/* Appends valid JSON without the space between its tokens. */
void json_print_compact(Bytes json, Buffer *out);

/* Appends a value as JSON. Decimals are numbers, and the type JSON is embedded, compact. Times, and
 * doubles that are not finite, are strings. */
void json_print_value(Type type, const Value *value, Buffer *out);
