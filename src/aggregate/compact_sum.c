#include "aggregate/compact_sum.h"

#include <math.h>

enum {
    /* Within these, no scaling of the digits can overflow or underflow. */
    LEAST_EXPONENT = 128,
    GREATEST_EXPONENT = 1800,
    /* How far the digits reach below the last bit of the first value, for smaller ones to come. */
    SPARE_BITS = 12,
    PIECE_BITS = 43,
};

void compact_sum_clear(CompactSum *sum, Memory *memory) {
    if (sum->spilled) exact_sum_release(sum->spilled, memory);
    memory_free(memory, sum->spilled, sizeof *sum->spilled);
    *sum = (CompactSum){0};
}

/* Three doubles that add up to the digits exactly. */
static void split_digits(const CompactSum *sum, double pieces[3]) {
    int128 rest = sum->digits;
    for (int index = 0; index < 3; index++) {
        int64_t piece = (int64_t)(index < 2 ? rest & (((int128)1 << PIECE_BITS) - 1) : rest);
        pieces[index] = ldexp((double)piece, (int)compact_sum_scale(sum) + index * PIECE_BITS);
        rest >>= PIECE_BITS;
    }
}

static bool add_digits_to(ExactSum *target, const CompactSum *sum, Memory *memory) {
    double pieces[3];
    split_digits(sum, pieces);
    return exact_sum_add(target, pieces[0], 1, memory) &&
           exact_sum_add(target, pieces[1], 1, memory) &&
           exact_sum_add(target, pieces[2], 1, memory);
}

static bool spill(CompactSum *sum, Memory *memory) {
    if (sum->spilled) return true;
    CompactSum before = *sum;
    *sum = (CompactSum){.spilled = memory_zeroed(memory, 1, sizeof(ExactSum))};
    return sum->spilled && add_digits_to(sum->spilled, &before, memory);
}

/* Lowers the exponent if the digits have room to move up. Zero can take any. */
static void rescale(CompactSum *sum, int64_t exponent) {
    if (exponent < LEAST_EXPONENT || exponent > GREATEST_EXPONENT) return;
    if (sum->digits == 0) sum->exponent = exponent;
    int64_t shift = sum->exponent - exponent;
    if (shift <= 0 || shift > COMPACT_SUM_MOST_SHIFT) return;
    int128 shifted = (int128)((uint128)sum->digits << shift);
    if (shifted >> shift == sum->digits) *sum = (CompactSum){shifted, .exponent = exponent};
}

bool compact_sum_add_slowly(CompactSum *sum, double value, int sign, Memory *memory) {
    if (value == 0) return true;
    if (!sum->spilled && isfinite(value)) {
        rescale(sum, ilogb(value) + DOUBLE_EXPONENT_BIAS - (sum->digits == 0 ? SPARE_BITS : 0));
        if (compact_sum_try_add(sum, value, sign)) return true;
    }
    return spill(sum, memory) && exact_sum_add(sum->spilled, value, sign, memory);
}

bool compact_sum_merge(CompactSum *sum, const CompactSum *other, Memory *memory) {
    if (other->spilled)
        return spill(sum, memory) && exact_sum_merge(sum->spilled, other->spilled, memory);
    double pieces[3];
    split_digits(other, pieces);
    return compact_sum_add(sum, pieces[2], 1, memory) &&
           compact_sum_add(sum, pieces[1], 1, memory) && compact_sum_add(sum, pieces[0], 1, memory);
}

void compact_sum_save(const CompactSum *sum, Buffer *out) {
    uint64_t limbs[EXACT_SUM_LIMBS] = {0};
    ExactSum whole = exact_sum_over(limbs);
    if (sum->spilled)
        exact_sum_save(sum->spilled, out);
    else if (add_digits_to(&whole, sum, NULL))
        exact_sum_save(&whole, out);
}

/* The saved sum is taken apart into doubles, greatest first, so that it need not stay spilled. */
bool compact_sum_restore(CompactSum *sum, Reader *in, Memory *memory) {
    uint64_t limbs[EXACT_SUM_LIMBS] = {0};
    ExactSum whole = exact_sum_over(limbs);
    if (!exact_sum_restore(&whole, in, memory)) return false;
    bool is_finite = whole.above == 0 && whole.below == 0 && isfinite(exact_sum_value(&whole));
    if (!is_finite) return spill(sum, memory) && exact_sum_merge(sum->spilled, &whole, memory);
    for (double piece; (piece = exact_sum_value(&whole)) != 0;)
        if (!compact_sum_add(sum, piece, 1, memory) || !exact_sum_add(&whole, piece, -1, memory))
            return false;
    return true;
}
