#include "format/csv_header.h"

#include "base/limits.h"
#include "base/name.h"
#include "value/parse.h"

enum { NAMES_IN_HINT = 12 };

static const char *read_name(Bytes cell, Arena *arena) {
    if (!cell_is_quoted(cell)) return arena_string(arena, parse_trim(cell));
    char *name = arena_allocate(arena, cell.length, 1);
    if (name) name[csv_unescape(cell_contents(cell), name)] = '\0';
    return name;
}

/* Returns the number of names if none is equal. */
static uint32_t find_exactly(const CsvHeader *header, const char *name) {
    uint32_t field = 0;
    while (field < header->count && strcmp(header->names[field], name) != 0)
        field++;
    return field;
}

static const char *distinct_name(const CsvHeader *earlier, const char *name, Arena *arena) {
    uint32_t position = earlier->count + 1;
    if (name && name[0] == '\0') name = arena_format(arena, "column%u", position);
    while (name && find_exactly(earlier, name) < earlier->count)
        name = arena_format(arena, "%s_%u", name, position);
    return name;
}

Status csv_header_read(const char *text, const uint32_t *bounds, size_t count, Arena *arena,
                       CsvHeader *out, Error *error) {
    if (count > MAX_COLUMNS)
        return fail(error, STATUS_LIMIT, "header has too many columns (limit %d)", MAX_COLUMNS);
    CsvHeader header = {.names = arena_allocate(arena, count, sizeof *header.names)};
    if (!header.names) return fail_memory(error);
    for (uint32_t field = 0; field < count; field++) {
        Cells cells = {text, bounds, &field, .ends_line = field + 1 == count};
        Bytes cell = cells_get(&cells, 0);
        /* Else a file with such line endings would pass for a header and no records. */
        if (!cell_is_quoted(cell) && memchr(cell.data, '\r', cell.length)) {
            error_set(error, STATUS_UNSUPPORTED, (Span){0}, 0,
                      "cannot read lines that end in a carriage return alone");
            error_hint(error, "Convert the line endings, for example with tr '\\r' '\\n'.");
            return STATUS_UNSUPPORTED;
        }
        const char *name = distinct_name(&header, read_name(cell, arena), arena);
        if (!name) return fail_memory(error);
        header.names[header.count++] = name;
    }
    *out = header;
    return STATUS_OK;
}

static void hint_names(const CsvHeader *header, Error *error) {
    error_hint(error, "The header has \"%s\"", excerpt(bytes_of(header->names[0])).text);
    for (uint32_t field = 1; field < header->count && field < NAMES_IN_HINT; field++) {
        Error so_far = *error;
        error_hint(error, "%s, \"%s\"", so_far.hint, excerpt(bytes_of(header->names[field])).text);
    }
    Error so_far = *error;
    error_hint(error, "%s%s.", so_far.hint, header->count > NAMES_IN_HINT ? " and more" : "");
}

static Status fail_missing(const CsvHeader *header, const char *name, Error *error) {
    Status status =
        fail(error, STATUS_UNDEFINED_COLUMN, "column \"%s\" does not exist in the header",
             excerpt(bytes_of(name)).text);
    Suggestion suggestion = suggestion_for(name);
    for (uint32_t field = 0; field < header->count; field++)
        suggestion_offer(&suggestion, header->names[field]);
    if (suggestion.best)
        error_hint(error, "Did you mean \"%s\"?", excerpt(bytes_of(suggestion.best)).text);
    else
        hint_names(header, error);
    return status;
}

Status csv_header_find(const CsvHeader *header, const char *name, uint32_t guess, uint32_t *field,
                       Error *error) {
    bool is_good_guess = guess < header->count && strcmp(header->names[guess], name) == 0;
    *field = is_good_guess ? guess : find_exactly(header, name);
    if (*field < header->count) return STATUS_OK;
    for (*field = 0; *field < header->count; ++*field)
        if (name_equal(header->names[*field], name)) return STATUS_OK;
    return fail_missing(header, name, error);
}
