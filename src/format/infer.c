#include "format/infer.h"

#include "base/limits.h"
#include "base/name.h"
#include "base/utf8.h"
#include "format/csv_header.h"
#include "value/json_text.h"

static Status add_field(Inference *inference, Bytes name, Error *error) {
    if (inference->count == MAX_COLUMNS)
        return fail(error, STATUS_LIMIT, "records have too many columns (limit %d)", MAX_COLUMNS);
    if (!utf8_is_valid(name) || memchr(name.data, '\0', name.length))
        return fail(error, STATUS_INVALID, "column name \"%s\" is not UTF-8 text",
                    excerpt(name).text);
    SampledField *fields =
        arena_extend(inference->arena, inference->fields, inference->count, sizeof *fields);
    if (!fields) return fail_memory(error);
    inference->fields = fields;
    fields[inference->count] = (SampledField){.name = arena_string(inference->arena, name)};
    if (!fields[inference->count].name) return fail_memory(error);
    inference->count++;
    return STATUS_OK;
}

static Status add_header(Inference *inference, const CsvHeader *header, Error *error) {
    for (uint32_t field = 0; field < header->count; field++)
        TRY(add_field(inference, bytes_of(header->names[field]), error));
    return STATUS_OK;
}

static Status add_csv_records(Inference *inference, const RecordReader *reader, uint32_t count,
                              Error *error) {
    const CsvHeader *header = csv_reader_header(reader);
    if (inference->count == 0) TRY(add_header(inference, header, error));
    for (uint32_t column = 0; column < inference->count && count > 0; column++) {
        SampledField *sampled = &inference->fields[column];
        uint32_t field;
        TRY(csv_header_find(header, sampled->name, column, &field, error));
        Cells cells = csv_reader_field(reader, field);
        for (uint32_t record = 0; record < count && !guess_is_text(sampled->guess); record++)
            sampled->guess |= guess_text(cell_contents(cells_get(&cells, record)));
    }
    inference->record_count += count;
    return STATUS_OK;
}

/* Searches from `start`, where keys in their usual order are found at once. A key in another case
 * is the same field, unless one record has both. Returns the number of fields if it is new. */
static uint32_t find_key(const Inference *inference, Bytes key, uint32_t start) {
    uint32_t found = inference->count;
    for (uint32_t step = 0; step < inference->count; step++) {
        uint32_t at = (start + step) % inference->count;
        const SampledField *field = &inference->fields[at];
        if (!name_matches(key, field->name)) continue;
        if (bytes_equal(key, bytes_of(field->name))) return at;
        if (field->last_record != inference->record_count) found = at;
    }
    return found;
}

/* `record` is a well-formed object. */
static Status add_json_record(Inference *inference, Bytes record, Buffer *scratch, Error *error) {
    JsonCursor cursor = json_cursor(record);
    json_skip_space(&cursor);
    inference->record_count++;
    uint32_t field = 0;
    Bytes key;
    Bytes value;
    for (bool is_first = true; json_take_key(&cursor, is_first, &key); is_first = false) {
        char *unescaped = buffer_reserve(scratch, key.length);
        if (!unescaped) return fail_memory(error);
        key = (Bytes){unescaped, json_unescape(key, unescaped)};
        field = find_key(inference, key, field);
        if (field == inference->count) TRY(add_field(inference, key, error));
        if (json_take_value(&cursor, &value)) inference->fields[field].guess |= guess_json(value);
        inference->fields[field++].last_record = inference->record_count;
    }
    return STATUS_OK;
}

static Status add_json_records(Inference *inference, const RecordReader *reader, uint32_t count,
                               Error *error) {
    Buffer scratch = buffer_in(inference->arena->memory);
    Status status = STATUS_OK;
    for (uint32_t record = 0; record < count && status == STATUS_OK; record++)
        status = add_json_record(inference, record_reader_raw(reader, record), &scratch, error);
    buffer_release(&scratch);
    return status;
}

static void note_fault(Inference *inference, const RecordReader *reader, const Error *fault) {
    if (inference->first_fault.status != STATUS_OK) return;
    inference->first_fault = *fault;
    error_prefix(&inference->first_fault,
                 "line %llu: ", (unsigned long long)record_reader_line(reader, 0));
}

static Status add_records(Inference *inference, Format format, RecordReader *reader, Error *error) {
    for (;;) {
        uint32_t count;
        Status status = record_reader_next(reader, DEFAULT_BATCH_ROWS, &count, error);
        if (status == STATUS_BAD_RECORD) {
            note_fault(inference, reader, error);
            continue;
        }
        TRY(status);
        TRY(format == FORMAT_CSV ? add_csv_records(inference, reader, count, error)
                                 : add_json_records(inference, reader, count, error));
        if (count == 0) return STATUS_OK;
    }
}

Status inference_add(Inference *inference, Format format, Bytes sample, bool is_whole,
                     Error *error) {
    RecordReader *reader;
    ReaderOptions options = {.format = format, .simd = cpu_simd_level()};
    TRY(record_reader_new(inference->arena->memory, &options, &reader, error));
    Status status = record_reader_feed(reader, sample, is_whole, error);
    if (status == STATUS_OK) status = add_records(inference, format, reader, error);
    record_reader_free(reader);
    return status;
}

static bool is_taken(const Field *fields, uint32_t count, const char *name) {
    for (uint32_t at = 0; at < count; at++)
        if (name_equal(fields[at].name, name)) return true;
    return false;
}

Status inference_finish(const Inference *inference, Schema *schema, const char *const **field_names,
                        Error *error) {
    Arena *arena = inference->arena;
    Field *fields = arena_allocate(arena, inference->count, sizeof *fields);
    const char **names = arena_allocate(arena, inference->count, sizeof *names);
    if (!fields || !names) return fail_memory(error);
    for (uint32_t at = 0; at < inference->count; at++) {
        const char *name = names[at] = inference->fields[at].name;
        if (name[0] == '\0') name = arena_format(arena, "column%u", at + 1);
        while (name && is_taken(fields, at, name))
            name = arena_format(arena, "%s_%u", name, at + 1);
        if (!name) return fail_memory(error);
        fields[at] = (Field){name, guess_type(inference->fields[at].guess)};
    }
    *schema = (Schema){fields, inference->count};
    *field_names = names;
    return STATUS_OK;
}
