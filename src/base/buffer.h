/* Bytes that grow at the end. Running out of memory sticks: later appends do nothing, and
 * buffer_status() reports it, so code that prints checks once. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

typedef struct {
    Memory *memory;
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
} Buffer;

static inline Buffer buffer_in(Memory *memory) { return (Buffer){.memory = memory}; }
void buffer_release(Buffer *buffer);

/* The slow half of buffer_reserve(). */
char *buffer_grow(Buffer *buffer, size_t extra_bytes);

/* Returns room for `extra_bytes` at the end, or NULL. The caller adds what it used to `length`. */
static inline char *buffer_reserve(Buffer *buffer, size_t extra_bytes) {
    if (LIKELY(extra_bytes < buffer->capacity - buffer->length && !buffer->failed))
        return buffer->data + buffer->length;
    return buffer_grow(buffer, extra_bytes);
}

static inline void buffer_append(Buffer *buffer, const void *data, size_t length) {
    char *end = buffer_reserve(buffer, length);
    if (!end || length == 0) return;
    memcpy(end, data, length);
    buffer->length += length;
}

static inline void buffer_append_char(Buffer *buffer, char byte) {
    buffer_append(buffer, &byte, 1);
}

static inline void buffer_append_string(Buffer *buffer, const char *string) {
    buffer_append(buffer, string, strlen(string));
}

void buffer_format(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

static inline void buffer_clear(Buffer *buffer) {
    buffer->length = 0;
    buffer->failed = false;
}

static inline Bytes buffer_bytes(const Buffer *buffer) {
    return (Bytes){buffer->data ? buffer->data : "", buffer->length};
}

/* The contents as a C string, valid until the next change. */
const char *buffer_string(Buffer *buffer);

static inline MUST_USE Status buffer_status(const Buffer *buffer, Error *error) {
    return buffer->failed ? fail_memory(error) : STATUS_OK;
}
