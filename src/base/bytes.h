/* A borrowed run of bytes, which need not end in NUL. */
#pragma once

#include <string.h>

#include "base/compiler.h"

typedef struct {
    const char *data;
    size_t length;
} Bytes;

static inline Bytes bytes_of(const char *string) { return (Bytes){string, strlen(string)}; }

static inline bool bytes_equal(Bytes a, Bytes b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}
