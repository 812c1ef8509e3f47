/* The loop of a kernel with two operands. It is inlined with constant sizes and a constant `step`,
 * so each use compiles to three plain loops: for two columns, and for a constant on either side. */
#pragma once

#include "expr/function.h"

/* Computes one row, and returns false if it cannot. It must be harmless whatever the operands. */
typedef bool KernelStep(const void *left, const void *right, void *out);

typedef struct {
    size_t left_bytes;
    size_t right_bytes;
    size_t out_bytes;
} Strides;

static ALWAYS_INLINE bool combine_strided(const char *left, const char *right, Strides strides,
                                          uint32_t count, char *restrict out, KernelStep step) {
    bool succeeded = true;
    for (size_t at = 0; at < count; at++)
        succeeded &= step(left + at * strides.left_bytes, right + at * strides.right_bytes,
                          out + at * strides.out_bytes);
    return succeeded;
}

/* Returns whether every step succeeded. */
static ALWAYS_INLINE bool combine(const Vector operands[2], size_t operand_bytes, uint32_t count,
                                  void *out, size_t out_bytes, KernelStep step) {
    const char *left = operands[0].column.values;
    const char *right = operands[1].column.values;
    const Strides constant_left = {0, operand_bytes, out_bytes};
    const Strides constant_right = {operand_bytes, 0, out_bytes};
    const Strides columns = {operand_bytes, operand_bytes, out_bytes};
    if (operands[0].is_constant)
        return combine_strided(left, right, constant_left, count, out, step);
    if (operands[1].is_constant)
        return combine_strided(left, right, constant_right, count, out, step);
    return combine_strided(left, right, columns, count, out, step);
}

static ALWAYS_INLINE int64_t integer_at(const void *item) { return *(const int64_t *)item; }
static ALWAYS_INLINE int128 wide_at(const void *item) { return *(const int128 *)item; }
static ALWAYS_INLINE double real_at(const void *item) { return *(const double *)item; }
