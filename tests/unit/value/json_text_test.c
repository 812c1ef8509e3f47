/* The grammar of JSON, its escapes, and printing. */
#include "../harness.h"

#include "base/limits.h"
#include "value/json_text.h"

static void the_grammar_is_strict(void **state) {
    (void)state;
    const char *valid[] = {"0", "-0.5e+10", " [ ] ", "{\"a\": [1, {}], \"\": null}",
                           "\"\\u00e9é\""};
    const char *invalid[] = {
        "",      "01",      "1.",        ".5",     "+1",       "1e",  "[1,]", "{\"a\":1,}",
        "{a:1}", "\"\\x\"", "\"\\u12\"", "\"\t\"", "\"\xff\"", "nul", "1 2",  "[1}",
    };
    for (size_t at = 0; at < LENGTH(valid); at++)
        assert_true(json_is_valid(bytes_of(valid[at])));
    for (size_t at = 0; at < LENGTH(invalid); at++)
        assert_false(json_is_valid(bytes_of(invalid[at])));
}

static void nesting_is_limited(void **state) {
    (void)state;
    char text[2 * (MAX_DEPTH + 1)];
    memset(text, '[', MAX_DEPTH + 1);
    memset(text + MAX_DEPTH + 1, ']', MAX_DEPTH + 1);
    assert_true(json_is_valid((Bytes){text + 1, sizeof text - 2}));

    JsonCursor cursor = json_cursor((Bytes){text, sizeof text});
    Bytes value;
    assert_false(json_take_value(&cursor, &value));
    assert_string_equal(cursor.fault, "nested too deeply (limit 256)");
}

static void escapes_and_surrogates_are_decoded(void **state) {
    (void)state;
    char text[64];
    text[json_unescape(bytes_of("a\\n\\\"\\u00e9\\ud83d\\ude00\\ud83dx\\ude00"), text)] = '\0';
    assert_string_equal(text, "a\n\"\u00e9\U0001f600\ufffdx\ufffd");
}

static void values_print_on_one_line(void **state) {
    (void)state;
    Memory memory = memory_root(NULL, NULL);
    Buffer out = buffer_in(&memory);
    Value text = value_text(bytes_of("a \"long\" line\n\x01"));
    Value json = value_text(bytes_of("{ \"a b\":\n[1, 2] }"));
    Value infinity = value_real(INFINITY);
    json_print_value(type_of(TYPE_VARCHAR), &text, &out);
    json_print_value(type_of(TYPE_JSON), &json, &out);
    json_print_value(type_of(TYPE_DOUBLE), &infinity, &out);
    assert_string_equal(buffer_string(&out),
                        "\"a \\\"long\\\" line\\n\\u0001\"{\"a b\":[1,2]}\"Infinity\"");
    buffer_release(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_grammar_is_strict),
        cmocka_unit_test(nesting_is_limited),
        cmocka_unit_test(escapes_and_surrogates_are_decoded),
        cmocka_unit_test(values_print_on_one_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
