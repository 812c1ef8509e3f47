/* Word-wise checks of a JSON value without quotes or brackets, in a padded chunk, whose end has
 * been guessed from the marks. A value that fails may still be valid: json_take_value() decides. */
#pragma once

#include "value/word.h"

/* Whether one to eight bytes are digits, with at most one point, and that between two of them. */
static ALWAYS_INLINE bool is_short_number(const char *text, size_t length) {
    const uint64_t last_flag = UINT64_C(1) << 63;
    uint64_t others = word_flag_non_digits(word_digits(word_load(text)))
                      << 8 * (WORD_BYTES - length);
    if (others == 0) return true;
    size_t point = word_first_flag(others) + length - WORD_BYTES;
    return text[point] == '.' && point > 0 && others != last_flag && (others & (others - 1)) == 0;
}

static ALWAYS_INLINE size_t skip_digits(const char *text, size_t at) {
    for (;; at += WORD_BYTES) {
        uint64_t others = word_flag_non_digits(word_digits(word_load(text + at)));
        if (others) return at + word_first_flag(others);
    }
}

static ALWAYS_INLINE bool is_long_number(const char *text, size_t length) {
    size_t point = skip_digits(text, 0);
    if (point == 0) return false;
    if (point == length) return true;
    return text[point] == '.' && point + 1 < length && skip_digits(text, point + 1) == length;
}

static ALWAYS_INLINE bool is_word(const char *text, size_t length, const char *word) {
    return length == strlen(word) && memcmp(text, word, strlen(word)) == 0;
}

/* Whether the text is a word, or a number without an exponent. `length` may be any at all. */
static ALWAYS_INLINE bool is_plain_scalar(const char *text, size_t length) {
    if (UNLIKELY(text[0] < '1' || text[0] > '9')) {
        if (text[0] > '9')
            return is_word(text, length, "null") || is_word(text, length, "true") ||
                   is_word(text, length, "false");
        length -= text[0] == '-';
        text += text[0] == '-';
        if (text[0] == '0' && ascii_is_digit(text[1])) return false;
    }
    return LIKELY(length - 1 < WORD_BYTES) ? is_short_number(text, length)
                                           : is_long_number(text, length);
}
