#include "test_case.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"

typedef struct {
    const char *start;
    const char *end;
} Slice;

static size_t length_of(Slice slice) { return (size_t)(slice.end - slice.start); }

/* With its line break. */
static Slice line_at(const Text *script, size_t offset) {
    const char *start = script->data + offset;
    const char *line_break = memchr(start, '\n', script->length - offset);
    return (Slice){start, line_break ? line_break + 1 : script->data + script->length};
}

static Slice trim(Slice slice) {
    while (slice.start < slice.end && isspace((unsigned char)*slice.start))
        slice.start++;
    while (slice.start < slice.end && isspace((unsigned char)slice.end[-1]))
        slice.end--;
    return slice;
}

/* Also passes the space after it. */
static bool take_prefix(Slice *slice, const char *prefix) {
    size_t length = strlen(prefix);
    if (length_of(*slice) < length || memcmp(slice->start, prefix, length) != 0) return false;
    *slice = trim((Slice){slice->start + length, slice->end});
    return true;
}

/* ---- Parsing ---- */

static const char *parse_comparison(Slice name, Comparison *out) {
    static const char *const names[] = {"steps", "ordered", "net"};
    for (Comparison comparison = COMPARE_STEPS; comparison <= COMPARE_NET; comparison++) {
        Slice rest = name;
        if (!take_prefix(&rest, names[comparison]) || length_of(rest) > 0) continue;
        *out = comparison;
        return NULL;
    }
    return "the comparison must be steps, ordered or net";
}

static const char *parse_expectation(Slice body, Step *step) {
    if (take_prefix(&body, "error:")) {
        if (step->expected_error) return "a statement can fail only once";
        step->expected_error = must(strndup(body.start, length_of(body)));
        return NULL;
    }
    rows_add(&step->expected, body.start, length_of(body));
    const Row *row = &step->expected.items[step->expected.count - 1];
    return row->text[0] == '{' && !row->json ? "the expected row is not valid JSON" : NULL;
}

static Step *add_step(TestCase *test, size_t line, size_t start) {
    test->steps = must(realloc(test->steps, (test->step_count + 1) * sizeof(Step)));
    Step *step = &test->steps[test->step_count++];
    *step = (Step){.line = line, .start = start};
    return step;
}

const char *test_case_parse(TestCase *test, size_t *line) {
    Step *step = NULL; /* its `end` is 0 until it is whole */
    *line = 0;
    for (size_t offset = 0; offset < test->script.length;) {
        Slice whole = line_at(&test->script, offset);
        Slice bare = trim(whole);
        const char *problem = NULL;
        ++*line;
        if (take_prefix(&bare, "-->")) {
            if (!step || !step->end) return "an expectation must follow a whole statement";
            problem = parse_expectation(bare, step);
        } else if (take_prefix(&bare, "-- compare:")) {
            problem = parse_comparison(bare, &test->comparison);
        } else if (length_of(bare) > 0 && !take_prefix(&bare, "--")) {
            bool is_first = !step || step->end;
            if (is_first) step = add_step(test, *line, offset);
            if (bare.end[-1] == ';' || (is_first && *bare.start == '.'))
                step->end = offset + length_of(whole);
        }
        if (problem) return problem;
        offset += length_of(whole);
    }
    return step && !step->end ? "the last statement has no \";\"" : NULL;
}

void test_case_release(TestCase *test) {
    for (size_t i = 0; i < test->step_count; i++) {
        Step *step = &test->steps[i];
        rows_release(&step->expected);
        rows_release(&step->actual);
        free(step->expected_error);
        text_release(&step->actual_error);
    }
    free(test->steps);
    text_release(&test->script);
}

/* ---- Rewriting ---- */

static void append_expectation(Text *out, const char *label, const char *text) {
    if (out->length > 0 && out->data[out->length - 1] != '\n') text_append_string(out, "\n");
    text_append_string(out, label);
    text_append(out, text, strcspn(text, "\n"));
    text_append_string(out, "\n");
}

static void append_outcome(const Step *step, Text *out) {
    for (size_t i = 0; i < step->actual.count; i++)
        append_expectation(out, "--> ", step->actual.items[i].text);
    if (step->actual_error.length > 0)
        append_expectation(out, "--> error: ", step->actual_error.data);
}

void test_case_rewrite(const TestCase *test, Text *out) {
    size_t next_step = 0;
    bool drops_expectations = false;
    for (size_t offset = 0; offset < test->script.length;) {
        Slice whole = line_at(&test->script, offset);
        Slice bare = trim(whole);
        offset += length_of(whole);
        if (drops_expectations && take_prefix(&bare, "-->")) continue;
        text_append(out, whole.start, length_of(whole));
        if (next_step == test->step_count || test->steps[next_step].end != offset) continue;
        const Step *step = &test->steps[next_step++];
        drops_expectations = step->has_failed;
        if (step->has_failed) append_outcome(step, out);
    }
}
