#include "expr/json_path.h"

#include "base/integer.h"
#include "base/limits.h"
#include "base/name.h"
#include "expr/characters.h"
#include "value/json_text.h"

typedef enum { STEP_MEMBER, STEP_ELEMENTS, STEP_ALL } StepKind;

typedef struct {
    StepKind kind;
    bool at_any_depth;
    Bytes name;
    size_t first;
    size_t last;
} PathStep;

struct JsonPath {
    PathStep *steps;
    size_t count;
};

/* Reading a path */

static bool take(Bytes *rest, const char *token) {
    size_t length = strlen(token);
    if (rest->length < length || !name_matches(bytes_before(*rest, length), token)) return false;
    *rest = bytes_from(*rest, length);
    return true;
}

static void skip_spaces(Bytes *rest) {
    while (rest->length > 0 && rest->data[0] == ' ')
        *rest = bytes_from(*rest, 1);
}

static bool take_between_spaces(Bytes *rest, const char *token) {
    skip_spaces(rest);
    bool found = take(rest, token);
    skip_spaces(rest);
    return found;
}

/* Takes up to the first of `stops`, or to the end. */
static Bytes take_until(Bytes *rest, const char *stops) {
    size_t length = 0;
    while (length < rest->length && !strchr(stops, rest->data[length]))
        length++;
    Bytes taken = bytes_before(*rest, length);
    *rest = bytes_from(*rest, length);
    return taken;
}

static bool take_index(Bytes *rest, size_t *index) {
    size_t length = 0;
    *index = 0;
    for (; length < rest->length && rest->data[length] >= '0' && rest->data[length] <= '9';
         length++)
        *index = min_size(*index * 10 + (size_t)(rest->data[length] - '0'), UINT32_MAX);
    *rest = bytes_from(*rest, length);
    return length > 0;
}

static bool starts_quoted(Bytes rest) {
    return rest.length > 0 && (rest.data[0] == '\'' || rest.data[0] == '"');
}

static bool take_quoted(Bytes *rest, Bytes *name) {
    const char quote[] = {rest->data[0], '\0'};
    take(rest, quote);
    *name = take_until(rest, quote);
    return take(rest, quote);
}

static bool take_subscript(Bytes *rest, PathStep *step) {
    if (take_between_spaces(rest, "*")) {
        step->kind = STEP_ALL;
    } else if (starts_quoted(*rest)) {
        if (!take_quoted(rest, &step->name)) return false;
    } else {
        step->kind = STEP_ELEMENTS;
        if (!take_index(rest, &step->first)) return false;
        step->last = step->first;
        if (take_between_spaces(rest, "to") && !take_index(rest, &step->last)) return false;
    }
    return take_between_spaces(rest, "]");
}

static bool take_step(Bytes *rest, PathStep *step) {
    *step = (PathStep){.kind = STEP_MEMBER, .at_any_depth = take(rest, "..")};
    bool follows_dot = step->at_any_depth || take(rest, ".");
    if (take(rest, "[")) return take_subscript(rest, step);
    if (!follows_dot) return false;
    if (starts_quoted(*rest)) return take_quoted(rest, &step->name);
    step->name = take_until(rest, ".[]?() ");
    if (name_matches(step->name, "*")) step->kind = STEP_ALL;
    skip_spaces(rest);
    return step->name.length > 0;
}

static Status fail_malformed(Bytes text, Error *error) {
    Status status = fail(error, STATUS_BAD_VALUE, "malformed JSON path \"%s\"", excerpt(text).text);
    error_hint(error,
               "A path is $ followed by any of .name, ['name'], [0], [1 to 3], .* and ..name");
    return status;
}

Status json_path_compile(Bytes text, Arena *arena, const JsonPath **out, Error *error) {
    JsonPath *path = arena_zeroed(arena, 1, sizeof *path);
    Bytes rest = {arena_string(arena, text), text.length};
    if (!path || !rest.data) return fail_memory(error);
    if (!take_between_spaces(&rest, "lax")) take(&rest, "strict");
    if (!take_between_spaces(&rest, "$")) return fail_malformed(text, error);
    while (rest.length > 0) {
        path->steps = arena_extend(arena, path->steps, path->count, sizeof *path->steps);
        if (!path->steps) return fail_memory(error);
        if (!take_step(&rest, &path->steps[path->count++])) return fail_malformed(text, error);
    }
    *out = path;
    return STATUS_OK;
}

/* Following a path */

/* One `..` reads a byte at most twice for each level around it. Several multiply that, so a search
 * has a budget. */
enum { READS_PER_BYTE = 4 * MAX_DEPTH };

typedef struct {
    const PathStep *end;
    JsonMatches *matches;
    size_t budget_bytes;
    Arena *scratch;
    Error *error;
} Search;

typedef struct {
    Bytes key; /* between its quotes, still escaped; its `data` is NULL for an element */
    size_t index;
    Bytes value;
} Child;

/* The cursor stands before the bracket or comma that leads to the child. */
static bool take_child(JsonCursor *cursor, bool in_object, Child *child) {
    json_skip_space(cursor);
    if (*cursor->at == '}' || *cursor->at == ']') return false;
    cursor->at++;
    if (in_object) {
        Bytes quoted;
        if (!json_take_value(cursor, &quoted)) return false;
        child->key = (Bytes){quoted.data + 1, quoted.length - 2};
        json_skip_space(cursor);
        cursor->at++;
    }
    return json_take_value(cursor, &child->value);
}

static Status step_takes(const Search *search, const PathStep *step, const Child *child,
                         bool *takes) {
    Bytes key = child->key;
    if (step->kind == STEP_MEMBER && key.data && memchr(key.data, '\\', key.length)) {
        char *plain = arena_allocate(search->scratch, key.length, 1);
        if (!plain) return fail_memory(search->error);
        key = (Bytes){plain, json_unescape(key, plain)};
    }
    switch (step->kind) {
    case STEP_MEMBER: *takes = key.data && bytes_equal(key, step->name); break;
    case STEP_ELEMENTS:
        *takes = !key.data && child->index >= step->first && child->index <= step->last;
        break;
    case STEP_ALL: *takes = true; break;
    }
    return STATUS_OK;
}

static void add_match(JsonMatches *matches, Bytes value) {
    if (matches->count++ == 0) matches->first = value;
    if (!matches->all) return;
    if (matches->count > 1) buffer_append_char(matches->all, ',');
    json_print_compact(value, matches->all);
}

/* Whether no later child can match. Of members with one name, the first counts. */
static bool is_last_taken(const PathStep *step, const Child *child) {
    if (step->at_any_depth || step->kind == STEP_ALL) return false;
    return step->kind == STEP_MEMBER || child->index == step->last;
}

static Status follow(Search *search, const PathStep *step, Bytes value) {
    if (value.length > search->budget_bytes)
        return fail(search->error, STATUS_BAD_VALUE, "JSON path matches in too many ways");
    search->budget_bytes -= value.length;
    if (step == search->end) {
        add_match(search->matches, value);
        return STATUS_OK;
    }
    if (value.data[0] != '{' && value.data[0] != '[') return STATUS_OK;
    JsonCursor cursor = json_cursor(value);
    for (Child child = {0}; take_child(&cursor, value.data[0] == '{', &child); child.index++) {
        bool takes = false;
        TRY(step_takes(search, step, &child, &takes));
        if (takes) TRY(follow(search, step + 1, child.value));
        if (takes && is_last_taken(step, &child)) break;
        if (step->at_any_depth) TRY(follow(search, step, child.value));
    }
    return STATUS_OK;
}

Status json_path_find(const JsonPath *path, Bytes json, JsonMatches *matches, Arena *scratch,
                      Error *error) {
    JsonCursor cursor = json_cursor(json);
    json_skip_space(&cursor);
    Bytes root = bytes_from(json, (size_t)(cursor.at - json.data));
    while (strchr(" \t\r\n", root.data[root.length - 1]))
        root.length--;
    if (path->count == 0) {
        add_match(matches, root);
        return STATUS_OK;
    }
    Search search = {path->steps + path->count, matches, json.length * READS_PER_BYTE, scratch,
                     error};
    return follow(&search, path->steps, root);
}
