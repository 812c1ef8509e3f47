/* The grammar of JSON, by recursive descent, and the decoding of its strings. */
#include "base/limits.h"
#include "base/name.h"
#include "base/utf8.h"
#include "value/json_text.h"
#include "value/word.h"

enum { UNICODE_ESCAPE_BYTES = 6, REPLACEMENT_CHARACTER = 0xfffd };

static bool fault(JsonCursor *cursor, const char *phrase) {
    cursor->fault = phrase;
    return false;
}

static size_t bytes_left(const JsonCursor *cursor) { return (size_t)(cursor->end - cursor->at); }

/* At the end it yields NUL, which no rule accepts. */
static char peek(const JsonCursor *cursor) {
    if (cursor->at == cursor->end) return '\0';
    return *cursor->at;
}

static bool take(JsonCursor *cursor, char byte) {
    if (peek(cursor) != byte) return false;
    cursor->at++;
    return true;
}

static bool is_space(char byte) {
    return byte <= ' ' && (byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r');
}

static ALWAYS_INLINE void skip_space(JsonCursor *cursor) {
    while (is_space(peek(cursor)))
        cursor->at++;
}

/* The value of four hexadecimal digits, or -1. */
static int32_t read_code_unit(const char *digits) {
    int32_t unit = 0;
    for (size_t at = 0; at < 4; at++) {
        char digit = ascii_lower(digits[at]);
        if (!ascii_is_digit(digit) && (digit < 'a' || digit > 'f')) return -1;
        unit = unit << 4 | (ascii_is_digit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    return unit;
}

/* What a backslash and `letter` stand for, or NUL. */
static char short_escape(char letter) {
    switch (letter) {
    case '"':
    case '\\':
    case '/': return letter;
    case 'b': return '\b';
    case 'f': return '\f';
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    default: return '\0';
    }
}

/* The code unit of the \u escape at the cursor, or -1 if there is none. */
static int32_t peek_unicode_escape(const JsonCursor *cursor) {
    if (bytes_left(cursor) < UNICODE_ESCAPE_BYTES || memcmp(cursor->at, "\\u", 2) != 0) return -1;
    return read_code_unit(cursor->at + 2);
}

static bool take_escape(JsonCursor *cursor) {
    if (bytes_left(cursor) >= 2 && short_escape(cursor->at[1]))
        cursor->at += 2;
    else if (peek_unicode_escape(cursor) >= 0)
        cursor->at += UNICODE_ESCAPE_BYTES;
    else
        return fault(cursor, "unknown escape in a string");
    return true;
}

static ALWAYS_INLINE bool take_string(JsonCursor *cursor) {
    cursor->at++;
    for (;;) {
        cursor->at += json_plain_length((Bytes){cursor->at, bytes_left(cursor)});
        if (take(cursor, '"')) return true;
        if (cursor->at == cursor->end) return fault(cursor, "a string is not closed");
        if (*cursor->at != '\\') return fault(cursor, "control character in a string");
        if (!take_escape(cursor)) return false;
    }
}

static ALWAYS_INLINE bool take_digits(JsonCursor *cursor) {
    if (!ascii_is_digit(peek(cursor))) return fault(cursor, "expected a digit");
    for (; bytes_left(cursor) >= WORD_BYTES; cursor->at += WORD_BYTES) {
        uint64_t others = word_flag_non_digits(word_digits(word_load(cursor->at)));
        if (others == 0) continue;
        cursor->at += word_first_flag(others);
        return true;
    }
    while (ascii_is_digit(peek(cursor)))
        cursor->at++;
    return true;
}

static ALWAYS_INLINE bool take_number(JsonCursor *cursor) {
    take(cursor, '-');
    if (!take(cursor, '0') && !take_digits(cursor)) return false;
    if (take(cursor, '.') && !take_digits(cursor)) return false;
    if (!take(cursor, 'e') && !take(cursor, 'E')) return true;
    if (!take(cursor, '+')) take(cursor, '-');
    return take_digits(cursor);
}

static ALWAYS_INLINE bool take_word(JsonCursor *cursor, const char *word) {
    size_t length = strlen(word);
    if (bytes_left(cursor) < length || memcmp(cursor->at, word, length) != 0)
        return fault(cursor, "expected a value");
    cursor->at += length;
    return true;
}

/* Steps to the next member or element. Returns false past `closer`, and on a fault. */
static ALWAYS_INLINE bool take_separator(JsonCursor *cursor, bool is_first, char closer) {
    _Static_assert(MAX_DEPTH == 256, "the fault below names the limit");
    if (is_first) {
        if (cursor->depth == MAX_DEPTH) return fault(cursor, "nested too deeply (limit 256)");
        cursor->depth++;
        cursor->at++;
    }
    skip_space(cursor);
    if (take(cursor, closer)) {
        cursor->depth--;
        return false;
    }
    if (is_first || take(cursor, ',')) return true;
    return fault(cursor, closer == '}' ? "expected \",\" or \"}\"" : "expected \",\" or \"]\"");
}

bool json_take_key(JsonCursor *cursor, bool is_first, Bytes *key) {
    if (!take_separator(cursor, is_first, '}')) return false;
    skip_space(cursor);
    if (peek(cursor) != '"') return fault(cursor, "expected a key in double quotes");
    const char *first = cursor->at + 1;
    if (!take_string(cursor)) return false;
    *key = (Bytes){first, (size_t)(cursor->at - 1 - first)};
    skip_space(cursor);
    if (!take(cursor, ':')) return fault(cursor, "expected \":\"");
    skip_space(cursor);
    return true;
}

static NEVER_INLINE bool take_object(JsonCursor *cursor) {
    Bytes part;
    for (bool is_first = true; json_take_key(cursor, is_first, &part); is_first = false)
        if (!json_take_value(cursor, &part)) return false;
    return !cursor->fault;
}

static NEVER_INLINE bool take_array(JsonCursor *cursor) {
    Bytes element;
    for (bool is_first = true; take_separator(cursor, is_first, ']'); is_first = false)
        if (!json_take_value(cursor, &element)) return false;
    return !cursor->fault;
}

static ALWAYS_INLINE bool take_any(JsonCursor *cursor) {
    char first = peek(cursor);
    if (first == '"') return take_string(cursor);
    if (ascii_is_digit(first) || first == '-') return take_number(cursor);
    switch (first) {
    case '{': return take_object(cursor);
    case '[': return take_array(cursor);
    case 't': return take_word(cursor, "true");
    case 'f': return take_word(cursor, "false");
    default: return take_word(cursor, "null");
    }
}

void json_skip_space(JsonCursor *cursor) { skip_space(cursor); }

bool json_take_value(JsonCursor *cursor, Bytes *value) {
    cursor->fault = NULL;
    skip_space(cursor);
    const char *first = cursor->at;
    bool is_taken = take_any(cursor);
    *value = (Bytes){first, (size_t)(cursor->at - first)};
    return is_taken;
}

bool json_is_valid(Bytes text) {
    JsonCursor cursor = json_cursor(text);
    Bytes value;
    if (!json_take_value(&cursor, &value)) return false;
    skip_space(&cursor);
    return cursor.at == cursor.end && utf8_is_valid(text);
}

static bool is_high_surrogate(int32_t unit) { return unit >= 0xd800 && unit < 0xdc00; }
static bool is_low_surrogate(int32_t unit) { return unit >= 0xdc00 && unit < 0xe000; }

/* Takes one \u escape, or the two of a surrogate pair. */
static uint32_t take_code_point(JsonCursor *cursor) {
    int32_t unit = peek_unicode_escape(cursor);
    cursor->at += UNICODE_ESCAPE_BYTES;
    if (!is_high_surrogate(unit) && !is_low_surrogate(unit)) return (uint32_t)unit;
    int32_t low = peek_unicode_escape(cursor);
    if (!is_high_surrogate(unit) || !is_low_surrogate(low)) return REPLACEMENT_CHARACTER;
    cursor->at += UNICODE_ESCAPE_BYTES;
    return (uint32_t)(0x10000 + ((unit - 0xd800) << 10) + (low - 0xdc00));
}

size_t json_unescape(Bytes escaped, char *out) {
    JsonCursor cursor = json_cursor(escaped);
    size_t length = 0;
    while (cursor.at < cursor.end) {
        if (*cursor.at != '\\') {
            out[length++] = *cursor.at++;
        } else if (cursor.at[1] == 'u') {
            length += utf8_encode(take_code_point(&cursor), out + length);
        } else {
            out[length++] = short_escape(cursor.at[1]);
            cursor.at += 2;
        }
    }
    return length;
}
