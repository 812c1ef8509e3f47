/* There are two ways to match. While values are scalars of the same kinds as in the shape, every
 * record has the same number of marks, so the start of each is known beforehand. A run of records
 * is then checked one part at a time, in a tight loop, and cut short at the first that differs.
 * Other records are matched one at a time, and their values may be anything.
 *
 * No comparison runs far past the end of a line: a part holds a line feed only at its very end, so
 * comparing stops at the word that holds the line's own. */
#include "format/json_shape.h"

#include "base/integer.h"
#include "format/json_scalar.h"
#include "value/json_text.h"

enum {
    HEAD_WORDS = 2,
    HEAD_BYTES = HEAD_WORDS * WORD_BYTES,
    RUN_RECORDS = 64,
    RECORDS_BEFORE_RUNS = 8
};

typedef struct {
    uint64_t head[HEAD_WORDS]; /* the first bytes, which for most parts are all of them */
    uint64_t head_masks[HEAD_WORDS];
    size_t length;
    size_t mark_count;
    size_t first_mark; /* its offset; every part has a key's quote or a line feed */
    uint32_t slot;
    uint32_t text_offset;
    bool precedes_string;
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
    shape->mark_count = 0;
}

void json_shape_add(JsonShape *shape, Bytes text, uint32_t slot, bool precedes_string) {
    ShapePart part = {
        .length = text.length,
        .first_mark = json_plain_length(text),
        .slot = slot,
        .text_offset = (uint32_t)shape->text.length,
        .precedes_string = precedes_string,
    };
    memcpy(part.head, text.data, min_size(text.length, HEAD_BYTES));
    memset(part.head_masks, 0xff, min_size(text.length, HEAD_BYTES));
    for (size_t at = 0; at < text.length; at++)
        part.mark_count += json_plain_length((Bytes){text.data + at, 1}) == 0;
    shape->mark_count += part.mark_count + (precedes_string ? 2 : 0);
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

static NEVER_INLINE Position skip_any_value(const char *text, size_t length, Position from) {
    JsonCursor cursor = json_cursor((Bytes){text + from.at, length - from.at});
    Bytes value;
    if (!json_take_value(&cursor, &value) || value.data != text + from.at) return (Position){0};
    Position end = {from.at + value.length, from.mark};
    for (; *end.mark < end.at; end.mark++)
        if (text[*end.mark] == '\n') return (Position){0};
    return end;
}

/* These two read a value's end off the marks and only then check it, so that the processor can work
 * on many values at once. */
static ALWAYS_INLINE bool skip_plain_string(const char *text, Position *position) {
    if (text[position->at] != '"' || text[position->mark[1]] != '"') return false;
    *position = (Position){(size_t)position->mark[1] + 1, position->mark + 2};
    return true;
}

static ALWAYS_INLINE bool skip_plain_scalar(const char *text, size_t next_first_mark,
                                            Position *position) {
    size_t end = *position->mark - next_first_mark;
    if (!is_plain_scalar(text + position->at, end - position->at)) return false;
    position->at = end;
    return true;
}

/* Records that are all thought to have the shape, and as many marks. */
typedef struct {
    const JsonShape *shape;
    const JsonRecords *records;
    size_t count;
    size_t marks_passed;      /* in each record */
    uint32_t at[RUN_RECORDS]; /* where the next part should be */
} Run;

static ALWAYS_INLINE void match_values(Run *run, const ShapePart *parts, bool are_strings) {
    const ShapePart part = parts[0];
    const size_t next_first_mark = parts[1].first_mark;
    const JsonRecords records = *run->records;
    const size_t mark_count = run->shape->mark_count;
    const uint32_t *marks = records.mark + 1 + run->marks_passed + part.mark_count;
    uint32_t *cells = records.bounds + part.slot;
    size_t record = 0;
    for (size_t count = run->count; record < count; record++) {
        size_t start = run->at[record];
        if (UNLIKELY(!part_matches(run->shape, &part, records.text + start))) break;
        Position position = {start + part.length, marks + record * mark_count};
        uint32_t *cell = cells + record * records.record_bounds;
        cell[0] = (uint32_t)position.at - 1;
        bool is_plain = are_strings ? skip_plain_string(records.text, &position)
                                    : skip_plain_scalar(records.text, next_first_mark, &position);
        if (UNLIKELY(!is_plain)) break;
        run->at[record] = cell[1] = (uint32_t)position.at;
    }
    run->count = record;
    run->marks_passed += part.mark_count + (are_strings ? 2 : 0);
}

static NEVER_INLINE void match_strings(Run *run, const ShapePart *part) {
    match_values(run, part, true);
}
static NEVER_INLINE void match_scalars(Run *run, const ShapePart *part) {
    match_values(run, part, false);
}

static const ShapePart *first_part(const JsonShape *shape) {
    return (const void *)shape->parts.data;
}

static const ShapePart *last_part(const JsonShape *shape) {
    return first_part(shape) + shape->parts.length / sizeof(ShapePart) - 1;
}

static void begin_run(Run *run) {
    JsonRecords records = *run->records;
    size_t mark_count = run->shape->mark_count;
    size_t room = (size_t)(records.bounds_end - records.bounds) / records.record_bounds;
    size_t marked = (size_t)(records.last_mark - records.mark) / mark_count;
    run->count = min_size(min_size(room, marked), RUN_RECORDS);
    run->marks_passed = 0;
    for (size_t record = 0; record < run->count; record++) {
        run->at[record] = *records.mark + 1;
        if (run->shape->has_gaps) json_records_clear_next(&records);
        json_records_advance(&records, records.mark + mark_count);
    }
}

static size_t take_run(const JsonShape *shape, JsonRecords *records) {
    Run run = {.shape = shape, .records = records};
    begin_run(&run);
    const ShapePart *last = last_part(shape);
    for (const ShapePart *part = first_part(shape); part < last && run.count > 0; part++)
        (part->precedes_string ? match_strings : match_scalars)(&run, part);
    size_t count = 0;
    while (count < run.count && part_matches(shape, last, records->text + run.at[count]))
        count++;
    records->mark += count * shape->mark_count;
    records->bounds += count * records->record_bounds;
    return count;
}

/* Returns the mark at the end of the next record, or NULL if it does not have the shape. */
static const uint32_t *match_record(const JsonShape *shape, const JsonRecords *records) {
    const char *text = records->text;
    const ShapePart *last = last_part(shape);
    Position position = {(uint32_t)(*records->mark + 1), records->mark + 1};
    for (const ShapePart *part = first_part(shape); part < last; part++) {
        if (UNLIKELY(!part_matches(shape, part, text + position.at))) return NULL;
        position = (Position){position.at + part->length, position.mark + part->mark_count};
        uint32_t *cell = records->bounds + part->slot;
        cell[0] = (uint32_t)position.at - 1;
        if (!skip_plain_string(text, &position) &&
            !skip_plain_scalar(text, part[1].first_mark, &position))
            position = skip_any_value(text, *records->last_mark, position);
        if (UNLIKELY(!position.mark)) return NULL;
        cell[1] = (uint32_t)position.at;
    }
    if (UNLIKELY(!part_matches(shape, last, text + position.at))) return NULL;
    return position.mark + last->mark_count - 1;
}

uint32_t json_shape_take(const JsonShape *shape, JsonRecords *records) {
    size_t count = 0;
    while (records->mark < records->last_mark && records->bounds < records->bounds_end) {
        if (shape->has_gaps) json_records_clear_next(records);
        const uint32_t *line_end = match_record(shape, records);
        if (!line_end) break;
        json_records_advance(records, line_end);

        /* Only records that have proved regular are worth a run. */
        if (++count != RECORDS_BEFORE_RUNS) continue;
        for (size_t taken = RUN_RECORDS; taken == RUN_RECORDS; count += taken)
            taken = take_run(shape, records);
    }
    return (uint32_t)count;
}
