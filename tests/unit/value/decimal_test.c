/* Decimals against two references: results from Python's decimal module, and strtod(). */
#include "../harness.h"

#include <stdio.h>
#include <stdlib.h>

#include "value/decimal.h"

#define NINES "99999999999999999999999999999999999999"

static Decimal decimal(const char *text) {
    Decimal value = {0, 0};
    const char *point = strchr(text, '.');
    if (point) value.scale = (int)strlen(point + 1);
    for (const char *at = text; *at; at++)
        if (*at >= '0' && *at <= '9') value.digits = value.digits * 10 + (*at - '0');
    if (text[0] == '-') value.digits = -value.digits;
    return value;
}

static void each_mode_rounds_its_own_way(void **state) {
    (void)state;
    static const char *const inputs[] = {"5.5", "2.5", "1.6", "1.1", "1.0", "-1.1", "-2.5"};
    static const struct {
        const char *mode;
        int results[LENGTH(inputs)];
    } cases[] = {
        {"half_even", {6, 2, 2, 1, 1, -1, -2}}, {"HALF_UP", {6, 3, 2, 1, 1, -1, -3}},
        {"half_down", {5, 2, 2, 1, 1, -1, -2}}, {"up", {6, 3, 2, 2, 1, -2, -3}},
        {"down", {5, 2, 1, 1, 1, -1, -2}},      {"ceiling", {6, 3, 2, 2, 1, -1, -2}},
        {"floor", {5, 2, 1, 1, 1, -2, -3}},
    };
    for (size_t row = 0; row < LENGTH(cases); row++) {
        Rounding rounding;
        assert_true(rounding_from_name(bytes_of(cases[row].mode), &rounding));
        for (size_t at = 0; at < LENGTH(inputs); at++) {
            int128 digits;
            assert_true(decimal_rescale(decimal(inputs[at]), 0, rounding, &digits));
            assert_true(digits == cases[row].results[at]);
        }
    }
}

typedef bool Operation(Decimal a, Decimal b, int scale, Rounding rounding, int128 *out);

static void expect(Operation operation, const char *a, const char *b, const char *result) {
    const Decimal wanted = decimal(result);
    int128 digits;
    if (!operation(decimal(a), decimal(b), wanted.scale, ROUND_HALF_EVEN, &digits) ||
        digits != wanted.digits)
        fail_msg("%s and %s should give %s", a, b, result);
}

static void nothing_overflows_on_the_way(void **state) {
    (void)state;
    expect(decimal_multiply, "." NINES, "." NINES, ".99999999999999999999999999999999999998");
    expect(decimal_multiply, NINES, "-.5", "-50000000000000000000000000000000000000");
    expect(decimal_divide, NINES, NINES, "1.0000000000000000000000000000000000000");
    expect(decimal_divide, "2", ".30000000000000000000000000000000000000",
           "6.6666666666666666666666666666666666667");
    expect(decimal_divide, "." NINES, NINES, "0");

    int128 digits;
    assert_true(decimal_add(decimal("1"), decimal("-." NINES), &digits) && digits == 1);
    assert_true(decimal_remainder(decimal(NINES), decimal(".0000000007"), &digits) && digits == 4);
    assert_true(decimal_compare(decimal("-" NINES), decimal("-." NINES)) < 0);
}

static void results_past_38_digits_overflow(void **state) {
    (void)state;
    const Decimal most = decimal(NINES);
    int128 digits;
    assert_false(decimal_add(most, decimal("1"), &digits));
    assert_false(decimal_multiply(most, most, 38, ROUND_DOWN, &digits));
    assert_false(decimal_divide(most, decimal("." NINES), 38, ROUND_DOWN, &digits));
    assert_false(decimal_rescale(most, 1, ROUND_DOWN, &digits));
    assert_false(decimal_round(most, -1, ROUND_HALF_UP, &digits));
}

static void doubles_are_the_nearest(void **state) {
    (void)state;
    Random random = {.seed = 1};
    for (int round = 0; round < 100000; round++) {
        char text[DECIMAL_MAX_DIGITS + 8];
        size_t length = 1 + random_below(&random, DECIMAL_MAX_DIGITS);
        for (size_t at = 0; at < length; at++)
            text[at] = (char)('0' + random_below(&random, 10));
        text[length] = '\0';
        Decimal value = {decimal(text).digits, (int)random_below(&random, DECIMAL_MAX_DIGITS + 1)};
        snprintf(text + length, sizeof text - length, "e-%d", value.scale);
        if (decimal_to_double(value) != strtod(text, NULL)) fail_msg("wrong double for %s", text);
    }
    /* Just past a tie, by less than the quotient's bits can show. */
    assert_true(decimal_to_double(decimal("9007199254740993.0000000000000000000001")) ==
                0x1p53 + 2);
    assert_true(decimal_to_double(decimal("-9007199254740993.0")) == -0x1p53);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mode_rounds_its_own_way),
        cmocka_unit_test(nothing_overflows_on_the_way),
        cmocka_unit_test(results_past_38_digits_overflow),
        cmocka_unit_test(doubles_are_the_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
