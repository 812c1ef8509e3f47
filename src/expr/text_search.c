/* The functions that look for one text in another. */
#include "base/integer.h"
#include "expr/characters.h"
#include "expr/invocation.h"

static int64_t position_of(Bytes needle, Bytes text, int64_t start) {
    if (needle.length == 0) return 1;
    start = max_i64(start, 1);
    text = skip_characters(text, start - 1);
    size_t offset = bytes_find(text, needle);
    return offset == NOT_FOUND ? 0 : start + (int64_t)utf8_count(bytes_before(text, offset));
}

static Status position(Invocation *call) {
    int64_t start = integer_argument_or(call, 2, 1);
    return yield_integer(call, position_of(text_argument(call, 0), text_argument(call, 1), start));
}

static Status position_in(Invocation *call) {
    return yield_integer(call, position_of(text_argument(call, 1), text_argument(call, 0), 1));
}

/* Takes from `rest` all up to its first `separator`, if it has one. An empty one is never found. */
static bool take_piece(Bytes *rest, Bytes separator, Bytes *piece) {
    size_t offset = separator.length > 0 ? bytes_find(*rest, separator) : NOT_FOUND;
    if (offset == NOT_FOUND) return false;
    *piece = bytes_before(*rest, offset);
    *rest = bytes_from(*rest, offset + separator.length);
    return true;
}

static Status replace(Invocation *call) {
    Bytes rest = text_argument(call, 0);
    Bytes piece;
    while (take_piece(&rest, text_argument(call, 1), &piece)) {
        write_text(call, piece);
        write_text(call, text_argument(call, 2));
    }
    write_text(call, rest);
    return yield_written(call);
}

static Status split_index(Invocation *call) {
    Bytes rest = text_argument(call, 0);
    Bytes piece;
    int64_t index = integer_argument(call, 2);
    for (; index >= 0 && take_piece(&rest, text_argument(call, 1), &piece); index--)
        if (index == 0) return yield_slice(call, piece);
    return index == 0 ? yield_slice(call, rest) : yield_null(call);
}

const Function text_search_functions[] = {
    {"position", {ARG_TEXT, ARG_TEXT, ARG_INTEGER}, TYPE_INT, .optional = 1, .row = position},
    {"locate", {ARG_TEXT, ARG_TEXT, ARG_INTEGER}, TYPE_INT, .optional = 1, .row = position},
    {"instr", {ARG_TEXT, ARG_TEXT}, TYPE_INT, .row = position_in},
    {"replace", {ARG_TEXT, ARG_TEXT, ARG_TEXT}, TYPE_VARCHAR, .row = replace},
    {"split_index", {ARG_TEXT, ARG_TEXT, ARG_INTEGER}, TYPE_VARCHAR, .row = split_index},
    {0},
};
