/* Values to text, by the rules of CAST. Nothing depends on the locale or the host's time zone. */
#pragma once

#include "value/value.h"

enum { PRINT_MAX_BYTES = 64 };

/* Prints a value that is neither NULL nor text, without a closing NUL, and returns its length. */
size_t print_scalar(Type type, const Value *value, char out[PRINT_MAX_BYTES]);

/* Appends any value as plain text. NULL prints as `NULL`. */
void print_value(Type type, const Value *value, Buffer *out);

/* Appends a value as an SQL literal that reads back as itself: 'it''s', INTERVAL '90' SECOND. An
 * interval takes the largest unit that measures it whole. */
void print_literal(Type type, const Value *value, Buffer *out);
