/* No comparison runs far past the end of a line: a part holds a line feed only at its very end, so
 * comparing stops at the word that holds the line's own. */
#include "format/json_shape.h"

#include "base/integer.h"
#include "value/json_text.h"

enum { HEAD_WORDS = 2, HEAD_BYTES = HEAD_WORDS * WORD_BYTES };

typedef struct {
    uint64_t head[HEAD_WORDS]; /* the first bytes, which for most parts are all of them */
    uint64_t head_masks[HEAD_WORDS];
    size_t length;
    size_t mark_count;
    size_t first_mark; /* its offset; every part has a key's quote or a line feed */
    uint32_t slot;
    uint32_t text_offset;
} ShapePart;

/* Where the matching of a record has got to. */
typedef struct {
    size_t at;
    const uint32_t *mark; /* the first at or after `at`; NULL if the record has proved malformed */
} Position;

void json_shape_release(JsonShape *shape) {
    buffer_release(&shape->parts);
    buffer_release(&shape->text);
}

void json_shape_clear(JsonShape *shape) {
    buffer_clear(&shape->parts);
    buffer_clear(&shape->text);
}

void json_shape_add(JsonShape *shape, Bytes text, uint32_t slot) {
    ShapePart part = {.length = text.length,
                      .first_mark = json_plain_length(text),
                      .slot = slot,
                      .text_offset = (uint32_t)shape->text.length};
    memcpy(part.head, text.data, min_size(text.length, HEAD_BYTES));
    memset(part.head_masks, 0xff, min_size(text.length, HEAD_BYTES));
    for (size_t at = 0; at < text.length; at++)
        part.mark_count += json_plain_length((Bytes){text.data + at, 1}) == 0;
    buffer_append(&shape->parts, &part, sizeof part);
    buffer_append(&shape->text, text.data, text.length);
    write_u64(&shape->text, 0);
}

Status json_shape_status(const JsonShape *shape, Error *error) {
    TRY(buffer_status(&shape->parts, error));
    return buffer_status(&shape->text, error);
}

static ALWAYS_INLINE bool tail_matches(const JsonShape *shape, const ShapePart *part,
                                       const char *text) {
    const char *expected = shape->text.data + part->text_offset;
    for (size_t at = HEAD_BYTES; at < part->length; at += WORD_BYTES) {
        uint64_t difference = word_load(text + at) ^ word_load(expected + at);
        if (difference & word_mask(min_size(part->length - at, WORD_BYTES))) return false;
    }
    return true;
}

static ALWAYS_INLINE bool part_matches(const JsonShape *shape, const ShapePart *part,
                                       const char *text) {
    if ((word_load(text) & part->head_masks[0]) != part->head[0]) return false;
    if ((word_load(text + WORD_BYTES) & part->head_masks[1]) != part->head[1]) return false;
    return LIKELY(part->length <= HEAD_BYTES) || tail_matches(shape, part, text);
}

/* Whether one to eight bytes are digits, with at most one point, and that between two of them. */
static ALWAYS_INLINE bool is_short_number(const char *text, size_t length) {
    const uint64_t last_flag = UINT64_C(1) << 63;
    uint64_t others = word_flag_non_digits(word_digits(word_load(text)))
                      << 8 * (WORD_BYTES - length);
    if (others == 0) return true;
    size_t point = word_first_flag(others) + length - WORD_BYTES;
    return text[point] == '.' && point > 0 && others != last_flag && (others & (others - 1)) == 0;
}

static ALWAYS_INLINE size_t skip_digits(const char *text, size_t at) {
    for (;; at += WORD_BYTES) {
        uint64_t others = word_flag_non_digits(word_digits(word_load(text + at)));
        if (others) return at + word_first_flag(others);
    }
}

static ALWAYS_INLINE bool is_long_number(const char *text, size_t length) {
    size_t point = skip_digits(text, 0);
    if (point == 0) return false;
    if (point == length) return true;
    return text[point] == '.' && point + 1 < length && skip_digits(text, point + 1) == length;
}

/* Whether the text is a number without an exponent, or null. `length` may be any at all. */
static ALWAYS_INLINE bool is_plain_scalar(const char *text, size_t length) {
    if (UNLIKELY(text[0] < '1' || text[0] > '9')) {
        if (length == strlen("null") && memcmp(text, "null", length) == 0) return true;
        length -= text[0] == '-';
        text += text[0] == '-';
        if (text[0] == '0' && ascii_is_digit(text[1])) return false;
    }
    return LIKELY(length - 1 < WORD_BYTES) ? is_short_number(text, length)
                                           : is_long_number(text, length);
}

static NEVER_INLINE Position skip_any_value(const char *text, size_t length, Position from) {
    JsonCursor cursor = json_cursor((Bytes){text + from.at, length - from.at});
    Bytes value;
    if (!json_take_value(&cursor, &value) || value.data != text + from.at) return (Position){0};
    Position end = {from.at + value.length, from.mark};
    for (; *end.mark < end.at; end.mark++)
        if (text[*end.mark] == '\n') return (Position){0};
    return end;
}

/* A value's end is read off the marks and only then checked, so that the processor can work on all
 * the values of a record at once. */
static ALWAYS_INLINE Position skip_value(const JsonRecords *records, Position from,
                                         const ShapePart *next, bool takes_any) {
    const char *text = records->text;
    if (text[from.at] == '"') {
        size_t closer = from.mark[1];
        if (LIKELY(text[closer] == '"')) return (Position){closer + 1, from.mark + 2};
    } else {
        size_t end = *from.mark - next->first_mark;
        if (LIKELY(is_plain_scalar(text + from.at, end - from.at)))
            return (Position){end, from.mark};
    }
    return takes_any ? skip_any_value(text, *records->last_mark, from) : (Position){0};
}

/* Returns the mark at the end of the next record, or NULL if it does not have the shape. */
static ALWAYS_INLINE const uint32_t *match_record(const JsonShape *shape, const ShapePart *part,
                                                  const ShapePart *last_part,
                                                  const JsonRecords *records, bool takes_any) {
    const char *text = records->text;
    Position position = {(uint32_t)(*records->mark + 1), records->mark + 1};
    for (; part < last_part; part++) {
        if (UNLIKELY(!part_matches(shape, part, text + position.at))) return NULL;
        Position value = {position.at + part->length, position.mark + part->mark_count};
        uint32_t *cell = records->bounds + part->slot;
        cell[0] = (uint32_t)value.at - 1;
        position = skip_value(records, value, part + 1, takes_any);
        if (UNLIKELY(!position.mark)) return NULL;
        cell[1] = (uint32_t)position.at;
    }
    if (UNLIKELY(!part_matches(shape, part, text + position.at))) return NULL;
    return position.mark + part->mark_count - 1;
}

static ALWAYS_INLINE uint32_t take_records(const JsonShape *shape, JsonRecords *records,
                                           bool takes_any) {
    const ShapePart *parts = (const void *)shape->parts.data;
    const ShapePart *last_part = parts + shape->parts.length / sizeof *parts - 1;
    JsonRecords rest = *records;
    uint32_t count = 0;
    for (; rest.mark < rest.last_mark && rest.bounds < rest.bounds_end; count++) {
        if (shape->has_gaps) json_records_clear_next(&rest);
        const uint32_t *line_end = match_record(shape, parts, last_part, &rest, takes_any);
        if (!line_end) break;
        json_records_advance(&rest, line_end);
    }
    *records = rest;
    return count;
}

/* This copy of the loop makes no call, so all that it needs stays in registers. */
static NEVER_INLINE uint32_t take_plain_records(const JsonShape *shape, JsonRecords *records) {
    return take_records(shape, records, false);
}

uint32_t json_shape_take(const JsonShape *shape, JsonRecords *records) {
    uint32_t count = take_plain_records(shape, records);
    return count + take_records(shape, records, true);
}
