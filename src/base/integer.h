/* Integer arithmetic that C lacks. */
#pragma once

#include "base/compiler.h"

static inline int64_t min_i64(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t max_i64(int64_t a, int64_t b) { return a > b ? a : b; }
static inline uint32_t min_u32(uint32_t a, uint32_t b) { return a < b ? a : b; }
static inline uint32_t max_u32(uint32_t a, uint32_t b) { return a > b ? a : b; }
static inline size_t min_size(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t max_size(size_t a, size_t b) { return a > b ? a : b; }

/* Division that rounds toward minus infinity, and its remainder. `divisor` is positive. */
static inline int64_t floor_divide(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

static inline int64_t floor_modulo(int64_t value, int64_t divisor) {
    int64_t remainder = value % divisor;
    return remainder < 0 ? remainder + divisor : remainder;
}

/* These stop at the ends of int64_t, which stand for the infinities where they are used. */
static inline int64_t saturating_add(int64_t a, int64_t b) {
    int64_t sum;
    if (add_overflows_i64(a, b, &sum)) return b > 0 ? INT64_MAX : INT64_MIN;
    return sum;
}

static inline int64_t saturating_subtract(int64_t a, int64_t b) {
    int64_t difference;
    if (subtract_overflows_i64(a, b, &difference)) return b < 0 ? INT64_MAX : INT64_MIN;
    return difference;
}

static inline size_t align_to_word(size_t size_bytes) { return (size_bytes + 7) & ~(size_t)7; }
