/* The names in the first record of a CSV input. */
#pragma once

#include "format/reader.h"

typedef struct {
    const char **names;
    uint32_t count;
} CsvHeader;

/* Reads the `count` fields that lie between `bounds`. A field without a name, or with the name of
 * an earlier one, is named for its position: `column3`, `price_4`. */
MUST_USE Status csv_header_read(const char *text, const uint32_t *bounds, size_t count,
                                Arena *arena, CsvHeader *out, Error *error);

/* Finds the field `name`, in exact case if possible. It is looked for at `guess` first. */
MUST_USE Status csv_header_find(const CsvHeader *header, const char *name, uint32_t guess,
                                uint32_t *field, Error *error);

/* The header that a reader of CSV has read. It has no names until then. */
const CsvHeader *csv_reader_header(const RecordReader *reader);

/* The cells of any field of the header, whether or not a column reads it. */
Cells csv_reader_field(const RecordReader *reader, uint32_t field);
