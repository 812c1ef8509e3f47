#include "format/json_flat.h"

#include "format/json_scalar.h"

typedef struct {
    Bytes key;
    size_t start; /* of the value */
    size_t end;
} Member;

/* The marks at `mark` open and close a string, with no escape between them. */
static ALWAYS_INLINE bool is_plain_string(const char *text, const uint32_t *mark) {
    return text[mark[0]] == '"' && text[mark[1]] == '"';
}

/* Reads the member whose key begins at `mark`. Returns the mark that follows the comma or brace at
 * its end, or NULL. */
static ALWAYS_INLINE const uint32_t *take_member(const char *text, const uint32_t *mark,
                                                 Member *out) {
    if (!is_plain_string(text, mark) || text[mark[1] + 1] != ':') return NULL;
    out->key = (Bytes){text + mark[0] + 1, mark[1] - mark[0] - 1};
    out->start = mark[1] + 2;
    out->start += text[out->start] == ' ';
    mark += 2;

    bool is_string = text[out->start] == '"';
    if (is_string && !is_plain_string(text, mark)) return NULL;
    if (is_string) mark += 2;
    out->end = *mark - 1;
    out->end -= text[out->end] == ' ';
    bool is_plain = is_string ? out->end == mark[-1] + 1
                              : is_plain_scalar(text + out->start, out->end - out->start);
    return is_plain ? mark : NULL;
}

const uint32_t *json_flat_match(const JsonRecords *records, JsonKeys *keys) {
    const char *text = records->text;
    const uint32_t *mark = records->mark + 1;
    uint32_t start = *records->mark + 1;
    if (text[start] != '{' || *mark != start + 1) return NULL;

    Member member;
    do {
        mark = take_member(text, mark, &member);
        if (!mark) return NULL;
        size_t child_prefix_length;
        KeyMatch match = json_keys_find(keys, 0, member.key, false, &child_prefix_length);
        if (match.slot != 0 && !match.is_exact) return NULL;
        uint32_t *cell = records->bounds + (match.slot != 0 ? match.slot : SLOT_UNWANTED);
        cell[0] = (uint32_t)member.start - 1;
        cell[1] = (uint32_t)member.end;
    } while (text[member.end] == ',');

    mark += text[*mark] == '\r' && text[*mark + 1] == '\n';
    return text[member.end] == '}' && text[*mark] == '\n' ? mark : NULL;
}
