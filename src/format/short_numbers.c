/* One loop fetches a word of each cell. A second turns words into values with no branch and no
 * table, so the compiler makes vector code of it for each set of instructions. */
#include "format/short_numbers.h"

#include "value/word.h"

typedef struct {
    uint64_t words[SHORT_RUN_CELLS];
    uint64_t lengths[SHORT_RUN_CELLS];
} Fetched;

/* All three flags are words, as wide as a numeral. */
typedef struct {
    uint64_t digits;      /* at the end of the word, so that zeros lead */
    uint64_t others;      /* flags what is not a digit */
    uint64_t is_negative; /* 1 or 0 */
    uint64_t is_odd;      /* not zero if the cell must be left */
} Numeral;

static ALWAYS_INLINE void fetch(const ShortRun *run, bool ends_line, Fetched *restrict out) {
    Cells cells = *run->cells;
    cells.ends_line = ends_line;
    for (size_t at = 0; at < run->count; at++) {
        Bytes text = cell_contents(cells_get(&cells, run->records[at]));
        out->words[at] = word_load(text.data);
        out->lengths[at] = text.length;
    }
}

static ALWAYS_INLINE Numeral numeral_of(uint64_t word, uint64_t length) {
    Numeral numeral = {.is_negative = (word & 0xff) == '-'};
    uint64_t digits = word_digits(word) >> 8 * numeral.is_negative;
    uint64_t count = length - numeral.is_negative;
    uint64_t first = digits & 0xff;
    uint64_t second = digits >> 8 & 0xff;
    numeral.digits = digits << (-8 * count % 64);
    numeral.others = word_flag_non_digits(numeral.digits);
    numeral.is_odd = (uint64_t)(length > WORD_BYTES) | (uint64_t)(count - 1 >= WORD_BYTES) |
                     (uint64_t)(first > 9) |
                     ((uint64_t)(first == 0) & (uint64_t)(count > 1) & (uint64_t)(second <= 9));
    return numeral;
}

static ALWAYS_INLINE void convert_integers(const Fetched *in, size_t count, int64_t *restrict out,
                                           uint8_t *restrict is_left) {
    for (size_t at = 0; at < count; at++) {
        Numeral numeral = numeral_of(in->words[at], in->lengths[at]);
        out[at] = (int64_t)((word_join_digits(numeral.digits) ^ -numeral.is_negative) +
                            numeral.is_negative);
        is_left[at] = (numeral.is_odd | numeral.others) != 0;
    }
}

/* The point is squeezed out. A lone digit 1 in its place spells the power of ten to divide by. */
static ALWAYS_INLINE void convert_doubles(const Fetched *in, size_t count, double *restrict out,
                                          uint8_t *restrict is_left) {
    for (size_t at = 0; at < count; at++) {
        Numeral numeral = numeral_of(in->words[at], in->lengths[at]);
        uint64_t has_point = numeral.others != 0;
        uint64_t one = numeral.others >> 7;
        uint64_t point = (one << 8) - one;
        uint64_t before = one - has_point;
        uint64_t digits = (numeral.digits & before) << 8 | (numeral.digits & ~(before | point));
        uint64_t power = word_join_digits(one) + 1 - has_point;
        uint64_t signed_power = (power ^ -numeral.is_negative) + numeral.is_negative;
        out[at] = (double)(int32_t)word_join_digits(digits) / (double)(int32_t)signed_power;

        uint64_t is_not_point = (numeral.digits ^ word_digits(word_repeat('.'))) & point;
        is_left[at] = (numeral.is_odd | is_not_point | (one & (one - 1))) != 0;
    }
}

static ALWAYS_INLINE size_t decode(const ShortRun *run) {
    Fetched fetched;
    if (run->cells->ends_line)
        fetch(run, true, &fetched);
    else
        fetch(run, false, &fetched);
    if (run->are_doubles)
        convert_doubles(&fetched, run->count, run->values, run->is_left);
    else
        convert_integers(&fetched, run->count, run->values, run->is_left);
    uint16_t left = 0;
    for (size_t at = 0; at < run->count; at++)
        left += run->is_left[at];
    return left;
}

#if defined(__x86_64__)
TARGET_AVX2 static size_t decode_avx2(const ShortRun *run) { return decode(run); }
TARGET_AVX512 static size_t decode_avx512(const ShortRun *run) { return decode(run); }
#endif

size_t short_numbers_decode(const ShortRun *run) {
#if defined(__x86_64__)
    if (run->cells->simd == SIMD_AVX512) return decode_avx512(run);
    if (run->cells->simd == SIMD_AVX2) return decode_avx2(run);
#endif
    return decode(run);
}
