/* No comparison runs far past the end of a line: a part holds a line feed only at its very end, so
 * the word that holds the line's own is the last to be compared. */
#include "format/json_shape.h"

#include "base/integer.h"
#include "value/json_text.h"

enum { HEAD_WORDS = 2, HEAD_BYTES = HEAD_WORDS * WORD_BYTES };

typedef struct {
    uint64_t head[HEAD_WORDS]; /* the first bytes, which for most parts are all of them */
    uint64_t head_masks[HEAD_WORDS];
    size_t length;
    size_t mark_count;
    size_t slot;
    size_t text_offset;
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
    ShapePart part = {.length = text.length, .slot = slot, .text_offset = shape->text.length};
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

static bool tail_matches(const JsonShape *shape, const ShapePart *part, const char *text) {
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
    if (part->length <= WORD_BYTES) return true;
    if ((word_load(text + WORD_BYTES) & part->head_masks[1]) != part->head[1]) return false;
    return LIKELY(part->length <= HEAD_BYTES) || tail_matches(shape, part, text);
}

static ALWAYS_INLINE size_t skip_digits(const char *text, size_t at) {
    for (;; at += WORD_BYTES) {
        uint64_t others = word_flag_non_digits(word_digits(word_load(text + at)));
        if (LIKELY(others)) return at + word_first_flag(others);
    }
}

/* The end of the number at `at`, or 0 if there is none or it has an exponent. */
static ALWAYS_INLINE size_t skip_plain_number(const char *text, size_t at) {
    at += text[at] == '-';
    size_t end = skip_digits(text, at);
    if (UNLIKELY(end == at || (text[at] == '0' && end > at + 1))) return 0;
    if (text[end] == '.') {
        at = end + 1;
        end = skip_digits(text, at);
        if (UNLIKELY(end == at)) return 0;
    }
    return (text[end] | 0x20) == 'e' ? 0 : end;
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

static ALWAYS_INLINE Position skip_value(const JsonRecords *records, Position from) {
    const char *text = records->text;
    if (text[from.at] == '"') {
        size_t next = from.mark[1];
        if (LIKELY(text[next] == '"')) return (Position){next + 1, from.mark + 2};
    } else {
        size_t end = skip_plain_number(text, from.at);
        if (LIKELY(end)) return (Position){end, from.mark};
    }
    return skip_any_value(text, *records->last_mark, from);
}

/* Returns the mark at the end of the next record, or NULL if it does not have the shape. */
static ALWAYS_INLINE const uint32_t *match_record(const JsonShape *shape, const ShapePart *part,
                                                  const ShapePart *last_part,
                                                  const JsonRecords *records) {
    const char *text = records->text;
    Position position = {(uint32_t)(*records->mark + 1), records->mark + 1};
    for (; part < last_part; part++) {
        if (UNLIKELY(!part_matches(shape, part, text + position.at))) return NULL;
        Position value = {position.at + part->length, position.mark + part->mark_count};
        position = skip_value(records, value);
        if (UNLIKELY(!position.mark)) return NULL;
        records->bounds[part->slot] = (uint32_t)value.at - 1;
        records->bounds[part->slot + 1] = (uint32_t)position.at;
    }
    if (UNLIKELY(!part_matches(shape, part, text + position.at))) return NULL;
    return position.mark + part->mark_count - 1;
}

uint32_t json_shape_take(const JsonShape *shape, JsonRecords *records) {
    const ShapePart *parts = (const void *)shape->parts.data;
    const ShapePart *last_part = parts + shape->parts.length / sizeof *parts - 1;
    JsonRecords rest = *records;
    uint32_t count = 0;
    for (; rest.mark < rest.last_mark && rest.bounds < rest.bounds_end; count++) {
        if (shape->has_gaps) json_records_clear_next(&rest);
        const uint32_t *line_end = match_record(shape, parts, last_part, &rest);
        if (!line_end) break;
        json_records_advance(&rest, line_end);
    }
    *records = rest;
    return count;
}
