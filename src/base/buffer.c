#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

void buffer_release(Buffer *buffer) {
    memory_free(buffer->memory, buffer->data, buffer->capacity);
    *buffer = buffer_in(buffer->memory);
}

char *buffer_grow(Buffer *buffer, size_t extra_bytes) {
    char *data = NULL;
    if (!buffer->failed && extra_bytes < SIZE_MAX / 4) {
        size_t needed = buffer->length + extra_bytes + 1; /* one more for buffer_string() */
        data = memory_grow(buffer->memory, buffer->data, &buffer->capacity, needed, 1);
    }
    if (!data) {
        buffer->failed = true;
        return NULL;
    }
    buffer->data = data;
    return data + buffer->length;
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    va_list values;
    va_start(values, format);
    int length = vsnprintf(NULL, 0, format, values);
    va_end(values);
    char *end = length < 0 ? NULL : buffer_reserve(buffer, (size_t)length);
    if (!end) return;
    va_start(values, format);
    vsnprintf(end, (size_t)length + 1, format, values);
    va_end(values);
    buffer->length += (size_t)length;
}

const char *buffer_string(Buffer *buffer) {
    if (!buffer->data) return "";
    buffer->data[buffer->length] = '\0';
    return buffer->data;
}
