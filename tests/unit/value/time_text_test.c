/* Dates, times and intervals to text and back, and SQL literals. */
#include "../harness.h"

#include "value/calendar.h"
#include "value/parse.h"
#include "value/print.h"

static void assert_prints(TypeKind kind, Value value, const char *expected) {
    char text[PRINT_MAX_BYTES];
    text[print_scalar(type_of(kind), &value, text)] = '\0';
    assert_string_equal(text, expected);
}

static void assert_reads_as(const char *text, TypeKind kind, ParseResult result,
                            const char *printed) {
    Value value;
    assert_int_equal(parse_value(bytes_of(text), type_of(kind), &value), result);
    if (printed) assert_prints(kind, value, printed);
}

static void assert_literal(TypeKind kind, Value value, const char *expected) {
    Memory memory = memory_root(NULL, NULL);
    Buffer text = buffer_in(&memory);
    print_literal(type_of(kind), &value, &text);
    assert_string_equal(buffer_string(&text), expected);
    buffer_release(&text);
}

static void spellings_of_one_instant_agree(void **state) {
    (void)state;
    const char *texts[] = {
        "2024-03-01T10:00:00Z", "2024-03-01 10:00:00.0", "2024-03-01 12:00:00+02:00",
        " 2024-03-01 10:00 ",   "2024-02-29 23:30-1030", "2024-03-01 11:00:00.000000000 +01",
    };
    for (size_t at = 0; at < LENGTH(texts); at++)
        assert_reads_as(texts[at], TYPE_TIMESTAMP, PARSE_OK, "2024-03-01 10:00:00");
}

static void fractions_are_cut_to_microseconds(void **state) {
    (void)state;
    assert_reads_as("1969-12-31 23:59:59.9999999", TYPE_TIMESTAMP, PARSE_INEXACT,
                    "1969-12-31 23:59:59.999999");
    assert_reads_as("10:00:01.50", TYPE_TIME, PARSE_OK, "10:00:01.5");
}

static void impossible_times_are_refused(void **state) {
    (void)state;
    const char *texts[] = {
        "",
        "2023-02-29",
        "2024-13-01",
        "2024-1-01",
        "2024-01-01T",
        "2024-01-01 24:00",
        "2024-01-01 10:00:60",
        "2024-01-01 10:00:00.",
        "2024-01-01 10:00+2",
        "1700000000",
    };
    for (size_t at = 0; at < LENGTH(texts); at++)
        assert_reads_as(texts[at], TYPE_TIMESTAMP, PARSE_MALFORMED, NULL);
    assert_reads_as("0000-12-31", TYPE_DATE, PARSE_OUT_OF_RANGE, NULL);
    assert_reads_as("9999-12-31 23:00-01:00", TYPE_TIMESTAMP, PARSE_OUT_OF_RANGE, NULL);
}

static void every_timestamp_reads_back(void **state) {
    (void)state;
    Random random = {0};
    for (int round = 0; round < 100000; round++) {
        size_t offset_us = random_below(&random, TIMESTAMP_MAX_US - TIMESTAMP_MIN_US);
        Value value = value_integer(TIMESTAMP_MIN_US + (int64_t)offset_us);
        char text[PRINT_MAX_BYTES];
        Bytes printed = {text, print_scalar(type_of(TYPE_TIMESTAMP), &value, text)};
        int64_t read_us;
        assert_int_equal(parse_timestamp(printed, &read_us), PARSE_OK);
        assert_int_equal(read_us, value.integer);
    }
}

static void intervals_print_in_days_and_years(void **state) {
    (void)state;
    assert_prints(TYPE_INTERVAL, value_integer(0), "00:00:00");
    assert_prints(TYPE_INTERVAL, value_integer(26 * US_PER_HOUR), "1 day 02:00:00");
    assert_prints(TYPE_INTERVAL, value_integer(INT64_MIN), "-106751991 days -04:00:54.775808");
    assert_prints(TYPE_INTERVAL_MONTHS, value_integer(14), "1 year 2 months");
}

static void literals_read_back_as_themselves(void **state) {
    (void)state;
    assert_literal(TYPE_VARCHAR, value_text(bytes_of("it's")), "'it''s'");
    assert_literal(TYPE_VARCHAR, value_null(), "NULL");
    assert_literal(TYPE_DOUBLE, value_real(1.5), "1.5e0");
    assert_literal(TYPE_DOUBLE, value_real(NAN), "CAST('NaN' AS DOUBLE)");
    assert_literal(TYPE_DATE, value_integer(0), "DATE '1970-01-01'");
    assert_literal(TYPE_INTERVAL, value_integer(90 * US_PER_SECOND), "INTERVAL '90' SECOND");
    assert_literal(TYPE_INTERVAL, value_integer(-1500), "INTERVAL '-0.0015' SECOND");
    assert_literal(TYPE_INTERVAL, value_integer(0), "INTERVAL '0' SECOND");
    assert_literal(TYPE_INTERVAL_MONTHS, value_integer(24), "INTERVAL '2' YEAR");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_of_one_instant_agree),
        cmocka_unit_test(fractions_are_cut_to_microseconds),
        cmocka_unit_test(impossible_times_are_refused),
        cmocka_unit_test(every_timestamp_reads_back),
        cmocka_unit_test(intervals_print_in_days_and_years),
        cmocka_unit_test(literals_read_back_as_themselves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
