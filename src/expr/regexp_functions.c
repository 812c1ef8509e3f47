/* REGEXP, REGEXP_EXTRACT and REGEXP_REPLACE. A constant pattern is compiled once, and any other
 * when it differs from that of the row before. */
#include "expr/call.h"
#include "expr/characters.h"
#include "expr/invocation.h"
#include "expr/regexp.h"

#ifdef WEIR_HAVE_PCRE2

typedef struct {
    Text pattern;
    const Regexp *regexp;
    Matcher *matcher;
} Search;

static Status start_search(Invocation *call) {
    Search *search = arena_allocate(call->scratch, 1, sizeof *search);
    if (!search) return fail_memory(call->error);
    *search = (Search){.pattern = call->arguments[1].text, .regexp = call->expr->prepared};
    if (!search->regexp)
        TRY(regexp_compile(text_argument(call, 1), false, call->scratch, &search->regexp,
                           call->error));
    call->state = search;
    return matcher_new(search->regexp, call->scratch, &search->matcher, call->error);
}

/* Finds the row's first match, with the Search that it leaves in the call's state. */
static Status find_first(Invocation *call, bool *found) {
    const Search *search = call->state;
    if (!search || !text_equal(&search->pattern, &call->arguments[1].text)) TRY(start_search(call));
    search = call->state;
    return matcher_find(search->matcher, text_argument(call, 0), found, call->error);
}

static Status test(Invocation *call) {
    bool found;
    TRY(find_first(call, &found));
    return yield_boolean(call, found);
}

static Status extract(Invocation *call) {
    bool found;
    TRY(find_first(call, &found));
    const Search *search = call->state;
    int64_t group = integer_argument_or(call, 2, 0);
    if (!found || group < 0 || group > regexp_group_count(search->regexp)) return yield_null(call);
    Bytes taken = matcher_group(search->matcher, (uint32_t)group);
    return taken.data ? yield_slice(call, taken) : yield_null(call);
}

/* $1 and \1 stand for a group, if the pattern has it, and \$ and \\ for their second character. */
static void write_replacement(Invocation *call, const Search *search, Bytes replacement) {
    for (size_t at = 0; at < replacement.length; at++) {
        char byte = replacement.data[at];
        int next = at + 1 < replacement.length ? replacement.data[at + 1] : 0;
        bool names_group = (byte == '$' || byte == '\\') && next >= '0' && next <= '9' &&
                           (uint32_t)(next - '0') <= regexp_group_count(search->regexp);
        if (names_group || (byte == '\\' && (next == '$' || next == '\\'))) at++;
        if (names_group)
            write_text(call, matcher_group(search->matcher, (uint32_t)(next - '0')));
        else
            buffer_append_char(call->text, replacement.data[at]);
    }
}

static Status replace(Invocation *call) {
    bool found;
    TRY(find_first(call, &found));
    const Search *search = call->state;
    Bytes rest = text_argument(call, 0);
    while (found && !call->text->failed) {
        Bytes match = matcher_group(search->matcher, 0);
        size_t offset = (size_t)(match.data - rest.data);
        write_text(call, bytes_before(rest, offset));
        write_replacement(call, search, text_argument(call, 2));
        rest = bytes_from(rest, offset + match.length);
        TRY(matcher_find_next(search->matcher, &found, call->error));
    }
    write_text(call, rest);
    return yield_written(call);
}

static Status prepare_pattern(Call *call) {
    const Value *pattern = call_constant(call, 1);
    if (!pattern) return STATUS_OK;
    const Regexp *regexp;
    TRY(regexp_compile(text_bytes(&pattern->text), true, call->builder->arena, &regexp,
                       call->error));
    call->prepared = regexp;
    return STATUS_OK;
}

/* clang-format off */
const Function regexp_functions[] = {
    {"regexp", {ARG_TEXT, ARG_TEXT}, TYPE_BOOLEAN, .prepare = prepare_pattern, .row = test},
    {"regexp_extract", {ARG_TEXT, ARG_TEXT, ARG_INTEGER}, TYPE_VARCHAR, .optional = 1,
     .prepare = prepare_pattern, .row = extract},
    {"regexp_replace", {ARG_TEXT, ARG_TEXT, ARG_TEXT}, TYPE_VARCHAR,
     .prepare = prepare_pattern, .row = replace},
    {0},
};
/* clang-format on */

#else

static Status refuse(Call *call) {
    Status status = fail(call->error, STATUS_UNSUPPORTED, "cannot use %s: this build has no PCRE2",
                         capitals(call->function->name).text);
    error_hint(call->error, "Install libpcre2-dev and build Weir again.");
    return status;
}

const Function regexp_functions[] = {
    {"regexp", {ARG_ANY}, .is_variadic = true, .bind = refuse},
    {"regexp_extract", {ARG_ANY}, .is_variadic = true, .bind = refuse},
    {"regexp_replace", {ARG_ANY}, .is_variadic = true, .bind = refuse},
    {0},
};

#endif
