#include "../harness.h"

#include "syntax/lexer.h"

static void expect_token(const char *text, TokenKind kind, const char *written) {
    Token token = token_at(&(Lexicon){0}, bytes_of(text), 0);
    assert_int_equal(token.kind, kind);
    assert_true(bytes_equal(token.text, bytes_of(written)));
}

static void tokens_end_where_they_should(void **state) {
    (void)state;
    expect_token(" -- a\n /* b */ x1.y", TOKEN_WORD, "x1");
    expect_token("\xef\xbb\xbfSELECT", TOKEN_WORD, "SELECT");
    expect_token("1.5e-3+", TOKEN_NUMBER, "1.5e-3");
    expect_token(".5.", TOKEN_NUMBER, ".5");
    expect_token("1e+", TOKEN_BAD_NUMBER, "1e");
    expect_token("'it''s' x", TOKEN_STRING, "'it''s'");
    expect_token("`a``b`", TOKEN_QUOTED_NAME, "`a``b`");
    expect_token("<=>", TOKEN_SYMBOL, "<=");
    expect_token("'a''", TOKEN_UNCLOSED, "'a''");
    expect_token("/*/", TOKEN_UNCLOSED, "/*/");
    expect_token("-- only", TOKEN_END, "");
}

static void a_doubled_quote_stands_for_itself(void **state) {
    (void)state;
    char out[16];
    size_t length =
        token_unquote(&(Lexicon){0}, token_at(&(Lexicon){0}, bytes_of("'''a\"'''"), 0), out);
    assert_true(bytes_equal((Bytes){out, length}, bytes_of("'a\"'")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tokens_end_where_they_should),
        cmocka_unit_test(a_doubled_quote_stands_for_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
