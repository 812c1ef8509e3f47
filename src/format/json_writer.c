/* JSON lines: an object for each row, with every column in it. */
#include "format/writer_class.h"
#include "value/json_text.h"

enum { KEY_STEP_BYTES = 16 };

typedef struct {
    Bytes
        key; /* with its colon, and a comma before all but the first; may be read a step too far */
    bool is_quoted;
    bool is_floating;
} Member;

typedef struct {
    RowWriter base;
    Member *members;
} JsonWriter;

static Status init_member(Member *member, const Field *field, bool is_first, Arena *arena,
                          Error *error) {
    static const char padding[KEY_STEP_BYTES];
    Buffer key = buffer_in(arena->memory);
    if (!is_first) buffer_append_char(&key, ',');
    json_print_string(bytes_of(field->name), &key);
    buffer_append_char(&key, ':');
    member->key.length = key.length;
    buffer_append(&key, padding, sizeof padding);
    member->key.data = key.failed ? NULL : arena_copy(arena, key.data, key.length, 1);
    buffer_release(&key);

    member->is_quoted = !type_is_number(field->type) && field->type.kind != TYPE_BOOLEAN;
    member->is_floating = type_is_floating(field->type);
    return member->key.data ? STATUS_OK : fail_memory(error);
}

static Status json_init(RowWriter *writer, Error *error) {
    const Schema *schema = &writer->options.schema;
    Member *members = arena_allocate(&writer->arena, schema->count, sizeof *members);
    if (!members) return fail_memory(error);
    ((JsonWriter *)writer)->members = members;
    for (uint32_t at = 0; at < schema->count; at++)
        TRY(init_member(&members[at], &schema->fields[at], at == 0, &writer->arena, error));
    return STATUS_OK;
}

static ALWAYS_INLINE char *print_key(Bytes key, char *out) {
    memcpy(out, key.data, KEY_STEP_BYTES);
    if (key.length > KEY_STEP_BYTES) memcpy(out, key.data, key.length);
    return out + key.length;
}

static ALWAYS_INLINE char *print_scalar_at(const Member *member, Printer *printer,
                                           const Column *column, uint32_t row, char *out) {
    bool is_quoted = member->is_quoted ||
                     (member->is_floating && !isfinite(((const double *)column->values)[row]));
    *out = '"';
    out = printer->print(printer, column->values, row, out + is_quoted);
    *out = '"';
    return out + is_quoted;
}

static ALWAYS_INLINE void write_member(const Member *member, Printer *printer, const Column *column,
                                       uint32_t row, Buffer *out) {
    char *end = buffer_reserve(out, member->key.length + PRINT_MAX_BYTES + 2);
    if (!end) return;
    end = print_key(member->key, end);
    bool is_null = column_is_null(column, row);
    if (is_null)
        end = stpcpy(end, "null");
    else if (printer->print)
        end = print_scalar_at(member, printer, column, row, end);
    out->length = (size_t)(end - out->data);
    if (is_null || printer->print) return;

    Bytes text = text_bytes((const Text *)column->values + row);
    if (printer->type.kind == TYPE_JSON)
        json_print_compact(text, out);
    else
        json_print_string(text, out);
}

static void json_write_rows(RowWriter *writer, const Batch *rows, Buffer *out) {
    const Member *members = ((JsonWriter *)writer)->members;
    const uint32_t width = writer->options.schema.count;
    for (uint32_t row = 0; row < rows->count; row++) {
        buffer_append_char(out, '{');
        if (batch_retracts(rows, row)) buffer_append_string(out, "\"" OPERATION_NAME "\":\"-\",");
        for (uint32_t at = 0; at < width; at++)
            write_member(&members[at], &writer->printers[at], &rows->columns[at], row, out);
        buffer_append_string(out, "}\n");
    }
}

const WriterClass json_writer_class = {
    .size_bytes = sizeof(JsonWriter),
    .init = json_init,
    .write_rows = json_write_rows,
};
