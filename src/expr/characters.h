/* Cutting and searching valid UTF-8, in which a match of bytes is a match of characters. */
#pragma once

#include "base/utf8.h"

#define NOT_FOUND SIZE_MAX

static inline Bytes bytes_before(Bytes text, size_t offset) { return (Bytes){text.data, offset}; }

static inline Bytes bytes_from(Bytes text, size_t offset) {
    return (Bytes){text.data + offset, text.length - offset};
}

static inline bool bytes_start_with(Bytes text, Bytes prefix) {
    return text.length >= prefix.length && bytes_equal(bytes_before(text, prefix.length), prefix);
}

/* The offset of the first `needle` in `text`, or NOT_FOUND. */
static inline size_t bytes_find(Bytes text, Bytes needle) {
    if (needle.length == 0) return 0;
    for (size_t at = 0; at + needle.length <= text.length; at++) {
        const char *start = memchr(text.data + at, needle.data[0], text.length - at);
        if (!start) break;
        at = (size_t)(start - text.data);
        if (bytes_start_with(bytes_from(text, at), needle)) return at;
    }
    return NOT_FOUND;
}

/* The first `count` characters, or all if there are fewer, or none if `count` is negative. */
static inline Bytes first_characters(Bytes text, int64_t count) {
    size_t end = 0;
    for (; count > 0 && end < text.length; count--)
        for (end++; end < text.length && utf8_is_continuation(text.data[end]);)
            end++;
    return bytes_before(text, end);
}

static inline Bytes last_characters(Bytes text, int64_t count) {
    size_t start = text.length;
    for (; count > 0 && start > 0; count--)
        for (start--; start > 0 && utf8_is_continuation(text.data[start]);)
            start--;
    return bytes_from(text, start);
}

static inline Bytes skip_characters(Bytes text, int64_t count) {
    return bytes_from(text, first_characters(text, count).length);
}
