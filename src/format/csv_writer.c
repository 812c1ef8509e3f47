/* CSV, as in RFC 4180 but for its line feeds. NULL is an empty field, so empty text is quoted. */
#include "format/writer_class.h"
#include "value/word.h"

static ALWAYS_INLINE uint64_t flag_specials(uint64_t word) {
    return word_flag_equal(word, ',') | word_flag_equal(word, '"') | word_flag_equal(word, '\n') |
           word_flag_equal(word, '\r');
}

static ALWAYS_INLINE bool needs_quotes(const Text *text) {
    if (text_is_inline(text))
        return text->length == 0 ||
               (flag_specials(text->words[0] >> 32) | flag_specials(text->words[1]));
    uint64_t specials = flag_specials(word_load(text->pointer + text->length - WORD_BYTES));
    for (size_t at = 0; at + WORD_BYTES < text->length; at += WORD_BYTES)
        specials |= flag_specials(word_load(text->pointer + at));
    return specials != 0;
}

static char *print_quoted(Bytes text, char *out) {
    *out++ = '"';
    for (size_t at = 0; at < text.length; at++) {
        if (text.data[at] == '"') *out++ = '"';
        *out++ = text.data[at];
    }
    *out++ = '"';
    return out;
}

static ALWAYS_INLINE char *print_text(const Text *text, char *out) {
    if (needs_quotes(text)) return print_quoted(text_bytes(text), out);
    if (text_is_inline(text))
        memcpy(out, text->bytes, TEXT_INLINE_BYTES);
    else
        memcpy(out, text->pointer, text->length);
    return out + text->length;
}

static ALWAYS_INLINE void end_field(char *end, char separator, Buffer *out) {
    *end = separator;
    out->length = (size_t)(end + 1 - out->data);
}

static ALWAYS_INLINE void write_text(const Text *text, char separator, Buffer *out) {
    char *room = buffer_reserve(out, 2 * (size_t)text->length + PRINT_MAX_BYTES);
    if (room) end_field(print_text(text, room), separator, out);
}

static ALWAYS_INLINE void write_field(Printer *printer, const Column *column, uint32_t row,
                                      char separator, Buffer *out) {
    if (column_is_null(column, row)) {
        buffer_append_char(out, separator);
    } else if (printer->print) {
        char *room = buffer_reserve(out, PRINT_MAX_BYTES);
        if (room) end_field(printer->print(printer, column->values, row, room), separator, out);
    } else {
        write_text((const Text *)column->values + row, separator, out);
    }
}

static char separator_after(uint32_t column, uint32_t count) {
    return column + 1 < count ? ',' : '\n';
}

static void csv_write_header(RowWriter *writer, Buffer *out) {
    const Schema *schema = &writer->options.schema;
    if (writer->options.can_retract) buffer_append_string(out, OPERATION_NAME ",");
    for (uint32_t column = 0; column < schema->count; column++) {
        Text name = text_of(bytes_of(schema->fields[column].name));
        write_text(&name, separator_after(column, schema->count), out);
    }
}

static void csv_write_rows(RowWriter *writer, const Batch *rows, Buffer *out) {
    const uint32_t width = writer->options.schema.count;
    Printer *printers = writer->printers;
    const Column *columns = rows->columns;
    for (uint32_t row = 0; row < rows->count; row++) {
        if (writer->options.can_retract)
            buffer_append(out, (char[]){operation_sign(rows, row), ','}, 2);
        for (uint32_t column = 0; column < width; column++)
            write_field(&printers[column], &columns[column], row, separator_after(column, width),
                        out);
    }
}

const WriterClass csv_writer_class = {
    .size_bytes = sizeof(RowWriter),
    .write_header = csv_write_header,
    .write_rows = csv_write_rows,
};
