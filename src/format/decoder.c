/* The fast path of decoding: one loop, made once for each type, that tries a quick reader on each
 * cell. NULLs, rare spellings and bad values all go on to decoder_cell.c. */
#include "format/decoder.h"

#include "format/guess.h"
#include "format/quick.h"
#include "value/decimal.h"

enum { NS_PER_MICROSECOND = 1000 };

typedef struct {
    Decoder *decoder;
    const Cells *cells;
    const uint32_t *records;
    uint32_t count;
    Arena *scratch;
    Column *out;
    Error *error;
} Request;

/* What the quick readers need. Each uses little of it, and the compiler drops the rest. */
typedef struct {
    bool is_json;
    bool is_plain;
    bool may_cut;
    int64_t max_integer;
    size_t scale;
    int128 decimal_bound;
    int64_t unit_ns;
    LastMinute last_minute;
} Rules;

typedef bool QuickReader(Rules *rules, Bytes cell, void *values, size_t row);

static ALWAYS_INLINE bool read_boolean(Rules *rules, Bytes cell, void *values, size_t row) {
    (void)rules;
    Bytes text = cell_contents(cell);
    if (text.length > WORD_BYTES) return false;
    uint64_t word = word_load(text.data) & word_mask(text.length);
    bool is_true = text.length == 4 && word == word_load("true\0\0\0");
    ((uint8_t *)values)[row] = is_true;
    return is_true || (text.length == 5 && word == word_load("false\0\0"));
}

static ALWAYS_INLINE bool read_integer(Rules *rules, Bytes cell, void *values, size_t row) {
    return quick_integer(cell_contents(cell), rules->max_integer, (int64_t *)values + row);
}

static ALWAYS_INLINE bool read_double(Rules *rules, Bytes cell, void *values, size_t row) {
    (void)rules;
    static const double signs[] = {1, -1};
    Bytes text = cell_contents(cell);
    bool is_negative = quick_sign(&text);
    FixedPoint number;
    if (!quick_fixed_point(text, &number)) return false;
    double magnitude = double_from_decimal(number.digits, -(int)number.places);
    ((double *)values)[row] = magnitude * signs[is_negative];
    return true;
}

static ALWAYS_INLINE bool read_inferred_integer(Rules *rules, Bytes cell, void *values,
                                                size_t row) {
    return !has_leading_zero(cell_contents(cell)) && read_integer(rules, cell, values, row);
}

static ALWAYS_INLINE bool read_inferred_double(Rules *rules, Bytes cell, void *values, size_t row) {
    return !has_leading_zero(cell_contents(cell)) && read_double(rules, cell, values, row) &&
           fabs(((double *)values)[row]) < (double)MAX_EXACT_INTEGER;
}

static ALWAYS_INLINE bool quick_decimal(const Rules *rules, Bytes cell, int128 *out) {
    Bytes text = cell_contents(cell);
    bool is_negative = quick_sign(&text);
    FixedPoint number;
    if (!quick_fixed_point(text, &number)) return false;
    size_t missing_places = rules->scale - number.places; /* wraps if there are too many */
    if (missing_places >= MAX_WORD_DIGITS) return false;
    int128 magnitude = (int128)((uint128)number.digits * word_power_of_ten(missing_places));
    *out = is_negative ? -magnitude : magnitude;
    return magnitude < rules->decimal_bound;
}

static ALWAYS_INLINE bool read_narrow_decimal(Rules *rules, Bytes cell, void *values, size_t row) {
    int128 digits;
    if (!quick_decimal(rules, cell, &digits)) return false;
    ((int64_t *)values)[row] = (int64_t)digits;
    return true;
}

static ALWAYS_INLINE bool read_wide_decimal(Rules *rules, Bytes cell, void *values, size_t row) {
    return quick_decimal(rules, cell, (int128 *)values + row);
}

static ALWAYS_INLINE bool read_date(Rules *rules, Bytes cell, void *values, size_t row) {
    return quick_date(cell_contents(cell), &rules->last_minute, (int64_t *)values + row);
}

static ALWAYS_INLINE bool read_timestamp(Rules *rules, Bytes cell, void *values, size_t row) {
    return quick_timestamp(cell_contents(cell), &rules->last_minute, rules->may_cut,
                           (int64_t *)values + row);
}

static ALWAYS_INLINE bool read_epoch(Rules *rules, Bytes cell, void *values, size_t row) {
    int64_t *out_us = (int64_t *)values + row;
    int64_t number;
    if (!quick_integer(cell_contents(cell), INT64_MAX, &number))
        return read_timestamp(rules, cell, values, row);
    if (rules->unit_ns < NS_PER_MICROSECOND) {
        *out_us = number / NS_PER_MICROSECOND;
        return rules->may_cut || number % NS_PER_MICROSECOND == 0;
    }
    return !multiply_overflows_i64(number, rules->unit_ns / NS_PER_MICROSECOND, out_us) &&
           timestamp_in_range(*out_us);
}

/* Whether padded text is ASCII without `escape`. */
static ALWAYS_INLINE bool is_plain_text(Bytes text, uint8_t escape) {
    uint64_t special = 0;
    uint64_t word = word_load(text.data);
    size_t at = 0;
    for (; at + WORD_BYTES < text.length; word = word_load(text.data + at)) {
        special |= word | word_flag_equal(word, escape);
        at += WORD_BYTES;
    }
    special |= (word | word_flag_equal(word, escape)) & word_mask(text.length - at);
    return !word_flag_non_ascii(special);
}

/* As text_of(), for padded text, and without a branch on its length. */
static ALWAYS_INLINE Text view_of_padded(Bytes text) {
    size_t length = text.length;
    bool is_inline = length <= TEXT_INLINE_BYTES;
    size_t kept = is_inline ? length : TEXT_INLINE_BYTES;
    size_t in_head = kept < 4 ? kept : 4;
    uint64_t tail = word_load(text.data + 4) & word_mask(kept - in_head);
    uint64_t head = length | (word_load(text.data) & word_mask(in_head)) << 32;
    return (Text){.words = {head, is_inline ? tail : (uintptr_t)text.data}};
}

static ALWAYS_INLINE bool read_text(Rules *rules, Bytes cell, void *values, size_t row) {
    if (!cell_is_quoted(cell) && (rules->is_json || cell.length == 0)) return false;
    Bytes text = cell_contents(cell);
    if (!rules->is_plain && !is_plain_text(text, rules->is_json ? '\\' : '"')) return false;
    ((Text *)values)[row] = view_of_padded(text);
    return true;
}

static NEVER_INLINE Status decode_slowly(const Request *request, uint32_t row) {
    Bytes cell = cells_get(request->cells, request->records[row]);
    Value value;
    Status status = decoder_decode_cell(request->decoder, cell, request->cells->is_json,
                                        request->scratch, &value, request->error);
    if (status != STATUS_OK) {
        request->error->row = row;
        return status;
    }
    if (value.is_null)
        TRY(column_allow_nulls(request->out, request->count, request->scratch, request->error));
    column_set(request->out, row, &value);
    return STATUS_OK;
}

static ALWAYS_INLINE Rules rules_for(const Request *request) {
    const Decoder *decoder = request->decoder;
    Type type = decoder->field.type;
    return (Rules){
        .is_json = request->cells->is_json,
        .is_plain = request->cells->is_plain,
        .may_cut = decoder->has_lost_digits,
        .max_integer = type_integer_max(type),
        .scale = type.scale,
        .decimal_bound = decimal_power_of_ten(type.precision),
        .unit_ns = decoder->timestamp_unit_ns,
        .last_minute = last_minute_at_epoch(),
    };
}

static ALWAYS_INLINE Status decode_with(const Request *request, QuickReader *read) {
    Rules rules = rules_for(request);
    const Cells cells = *request->cells;
    const uint32_t *records = request->records;
    void *values = request->out->values;
    for (size_t row = 0, count = request->count; row < count; row++)
        if (UNLIKELY(!read(&rules, cells_get(&cells, records[row]), values, row)))
            TRY(decode_slowly(request, (uint32_t)row));
    return STATUS_OK;
}

static Status decode_all_slowly(const Request *request) {
    for (uint32_t row = 0; row < request->count; row++)
        TRY(decode_slowly(request, row));
    return STATUS_OK;
}

static Status decode_numbers(const Request *request) {
    Type type = request->decoder->field.type;
    bool is_inferred = request->decoder->is_inferred;
    if (type_is_integer(type))
        return is_inferred ? decode_with(request, read_inferred_integer)
                           : decode_with(request, read_integer);
    if (type_is_floating(type))
        return is_inferred ? decode_with(request, read_inferred_double)
                           : decode_with(request, read_double);
    return type_physical(type) == PHYSICAL_I128 ? decode_with(request, read_wide_decimal)
                                                : decode_with(request, read_narrow_decimal);
}

Status decoder_decode(Decoder *decoder, const Cells *cells, const uint32_t *records, uint32_t count,
                      Arena *scratch, Column *out, Error *error) {
    Type type = decoder->field.type;
    TRY(column_allocate(type_physical(type), count, scratch, out, error));
    const Request request = {decoder, cells, records, count, scratch, out, error};
    if (type_is_number(type)) return decode_numbers(&request);
    switch (type.kind) {
    case TYPE_BOOLEAN: return decode_with(&request, read_boolean);
    case TYPE_VARCHAR: return decode_with(&request, read_text);
    case TYPE_DATE: return decode_with(&request, read_date);
    case TYPE_TIMESTAMP:
        return decoder->timestamp_unit_ns ? decode_with(&request, read_epoch)
                                          : decode_with(&request, read_timestamp);
    default: return decode_all_slowly(&request);
    }
}
