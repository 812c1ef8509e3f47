/* Text that grows at its end. All zeros is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char *data; /* once it is there, it ends in NUL */
    size_t length;
    size_t capacity;
} Text;

static inline const char *text_string(const Text *text) { return text->data ? text->data : ""; }

void text_append(Text *text, const char *bytes, size_t length);
void text_append_string(Text *text, const char *string);
void text_drop_front(Text *text, size_t length);
void text_release(Text *text);

/* Appends a whole file, or standard input for `-`. On failure, errno says why. */
bool text_read_file(Text *text, const char *path);
