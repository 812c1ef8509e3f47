/* Text to integers, decimals and doubles. All three start from a Numeral, which is the text taken
 * apart and not yet rounded in any way. */
#include <stdio.h>
#include <stdlib.h>

#include "base/integer.h"
#include "base/name.h"
#include "value/decimal.h"
#include "value/parse.h"
#include "value/powers.h"
#include "value/word.h"

enum {
    /* No number that lies halfway between two doubles has more significant digits than this. */
    MAX_DECIDING_DIGITS = 768,
};

/* Beyond the length of any text, so that holding an exponent here changes no result. */
#define MAX_EXPONENT (INT64_C(1) << 40)

/* -12.50e3 has the whole "12", the fraction "50" and the exponent 3. */
typedef struct {
    bool is_negative;
    Bytes whole;
    Bytes fraction;
    int64_t exponent;
} Numeral;

static bool take(Bytes *text, char byte) {
    if (text->length == 0 || text->data[0] != byte) return false;
    *text = (Bytes){text->data + 1, text->length - 1};
    return true;
}

/* Takes a sign if there is one, and says whether it was a minus. */
static bool take_sign(Bytes *text) { return !take(text, '+') && take(text, '-'); }

static Bytes take_digits(Bytes *text) {
    Bytes digits = {text->data, 0};
    while (digits.length < text->length && ascii_is_digit(text->data[digits.length]))
        digits.length++;
    if (digits.length > 0)
        *text = (Bytes){text->data + digits.length, text->length - digits.length};
    return digits;
}

static bool take_exponent(Bytes *text, int64_t *exponent) {
    bool is_negative = take_sign(text);
    Bytes digits = take_digits(text);
    int64_t magnitude = 0;
    for (size_t at = 0; at < digits.length; at++)
        magnitude = min_i64(magnitude * 10 + (digits.data[at] - '0'), MAX_EXPONENT);
    *exponent = is_negative ? -magnitude : magnitude;
    return digits.length > 0;
}

static int64_t digit_count(const Numeral *numeral) {
    return (int64_t)(numeral->whole.length + numeral->fraction.length);
}

static bool read_numeral(Bytes text, Numeral *out) {
    *out = (Numeral){.is_negative = take_sign(&text)};
    out->whole = take_digits(&text);
    if (take(&text, '.')) out->fraction = take_digits(&text);
    bool has_exponent = take(&text, 'e') || take(&text, 'E');
    if (has_exponent && !take_exponent(&text, &out->exponent)) return false;
    return text.length == 0 && digit_count(out) > 0;
}

/* Counts from the first digit written, ignoring the point. Zeros lie on both sides. */
static unsigned digit_at(const Numeral *numeral, int64_t position) {
    size_t at = (size_t)position;
    if (at < numeral->whole.length) return (unsigned)(numeral->whole.data[at] - '0');
    at -= numeral->whole.length;
    return at < numeral->fraction.length ? (unsigned)(numeral->fraction.data[at] - '0') : 0;
}

/* The position of the first digit from `position` on that is not zero, or the count of digits. */
static int64_t skip_zeros(const Numeral *numeral, int64_t position) {
    int64_t count = digit_count(numeral);
    position = min_i64(max_i64(position, 0), count);
    while (position < count && digit_at(numeral, position) == 0)
        position++;
    return position;
}

/* How many digits stand before the point, once the exponent has moved it. */
static int64_t point_position(const Numeral *numeral) {
    return (int64_t)numeral->whole.length + numeral->exponent;
}

/* The integer that the digits before position `end` spell. */
static ParseResult join_digits_before(const Numeral *numeral, int64_t end, int128 *magnitude) {
    int64_t first = skip_zeros(numeral, 0);
    *magnitude = 0;
    if (first == digit_count(numeral)) return PARSE_OK;
    if (end - first > DECIMAL_MAX_DIGITS) return PARSE_OUT_OF_RANGE;
    for (int64_t position = first; position < end; position++)
        *magnitude = *magnitude * 10 + digit_at(numeral, position);
    return skip_zeros(numeral, end) < digit_count(numeral) ? PARSE_INEXACT : PARSE_OK;
}

static ParseResult truncate_numeral(const Numeral *numeral, int shift, int64_t max, int64_t *out) {
    int128 magnitude;
    ParseResult result = join_digits_before(numeral, point_position(numeral) + shift, &magnitude);
    if (magnitude > (int128)max + numeral->is_negative) return PARSE_OUT_OF_RANGE;
    *out = (int64_t)(numeral->is_negative ? -magnitude : magnitude);
    return result;
}

ParseResult parse_integer(Bytes text, Type type, int64_t *out) {
    Numeral numeral = {.is_negative = take_sign(&text)};
    numeral.whole = take_digits(&text);
    if (numeral.whole.length == 0 || text.length > 0) return PARSE_MALFORMED;
    return truncate_numeral(&numeral, 0, type_integer_max(type), out);
}

ParseResult parse_truncated(Bytes text, int shift, int64_t *out) {
    Numeral numeral;
    if (!read_numeral(text, &numeral)) return PARSE_MALFORMED;
    return truncate_numeral(&numeral, shift, INT64_MAX, out);
}

ParseResult parse_decimal(Bytes text, Type type, int128 *out) {
    Numeral numeral;
    if (!read_numeral(text, &numeral)) return PARSE_MALFORMED;
    int64_t end = point_position(&numeral) + type.scale;
    int128 magnitude;
    ParseResult result = join_digits_before(&numeral, end, &magnitude);
    magnitude += digit_at(&numeral, end) >= 5;
    if (magnitude >= decimal_power_of_ten(type.precision)) return PARSE_OUT_OF_RANGE;
    *out = numeral.is_negative ? -magnitude : magnitude;
    return result;
}

/* Leaves the rare hard cases to the C library, spelled without the point that locales disagree on.
 * One last digit stands for all that are left out. */
static double scale_any(const Numeral *numeral, int64_t first) {
    char text[MAX_DECIDING_DIGITS + 32];
    int64_t end = min_i64(digit_count(numeral), first + MAX_DECIDING_DIGITS);
    size_t length = 0;
    for (int64_t position = first; position < end; position++)
        text[length++] = (char)('0' + digit_at(numeral, position));
    text[length++] = skip_zeros(numeral, end) < digit_count(numeral) ? '1' : '0';
    long long exponent = point_position(numeral) - end - 1;
    snprintf(text + length, sizeof text - length, "e%lld", exponent);
    return strtod(text, NULL);
}

static uint64_t append_digits(uint64_t number, Bytes digits) {
    for (size_t at = 0; at < digits.length; at++)
        number = number * 10 + (uint64_t)(digits.data[at] - '0');
    return number;
}

static double nearest_double(const Numeral *numeral) {
    int64_t first = skip_zeros(numeral, 0);
    int64_t count = digit_count(numeral);
    int64_t exponent = point_position(numeral) - count;
    if (first == count) return 0;
    if (count - first > MAX_WORD_DIGITS || llabs(exponent) > MAX_WORD_POWER_OF_FIVE)
        return scale_any(numeral, first);
    uint64_t digits = append_digits(append_digits(0, numeral->whole), numeral->fraction);
    return double_from_decimal(digits, (int)exponent);
}

static ParseResult parse_non_finite(Bytes text, double *out) {
    bool is_negative = take_sign(&text);
    if (name_matches(text, "nan"))
        *out = NAN;
    else if (name_matches(text, "infinity") || name_matches(text, "inf"))
        *out = is_negative ? -INFINITY : INFINITY;
    else
        return PARSE_MALFORMED;
    return PARSE_OK;
}

ParseResult parse_double(Bytes text, double *out) {
    Numeral numeral;
    if (!read_numeral(text, &numeral)) return parse_non_finite(text, out);
    double magnitude = nearest_double(&numeral);
    if (isinf(magnitude)) return PARSE_OUT_OF_RANGE;
    *out = numeral.is_negative ? -magnitude : magnitude;
    return PARSE_OK;
}
