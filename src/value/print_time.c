/* Dates, times and intervals to text: `2024-03-05`, `10:00:01.5`, `1 day 02:00:00`. */
#include "base/integer.h"
#include "value/calendar.h"
#include "value/print.h"
#include "value/word.h"

char *print_date(int64_t timestamp_us, char *out) {
    CivilDate date = civil_from_days(floor_divide(timestamp_us, US_PER_DAY));
    char digits[WORD_BYTES];
    uint32_t number = (uint32_t)(date.year * 10000 + date.month * 100 + date.day);
    word_store(digits, word_split_digits(number) | word_repeat('0'));
    memcpy(out, digits, 4);
    out[4] = '-';
    memcpy(out + 5, digits + 4, 2);
    out[7] = '-';
    memcpy(out + 8, digits + 6, 2);
    return out + DATE_TEXT_BYTES;
}

static char *print_fraction(uint32_t fraction_us, char *out) {
    if (fraction_us == 0) return out;
    uint64_t digits = word_split_digits(fraction_us * 100);
    *out++ = '.';
    word_store(out, digits | word_repeat('0'));
    return out + WORD_BYTES - leading_zeros(digits) / 8;
}

char *print_time(int64_t time_us, char *out) {
    uint32_t seconds = (uint32_t)(time_us / US_PER_SECOND);
    /* The zeros in HH0MM0SS are where the colons go. */
    uint32_t spaced = seconds / 3600 * 1000000 + seconds / 60 % 60 * 1000 + seconds % 60;
    word_store(out, word_split_digits(spaced) | word_load("00:00:00"));
    return print_fraction((uint32_t)(time_us % US_PER_SECOND), out + WORD_BYTES);
}

static char *print_count(int64_t count, const char *unit, char *out) {
    out = print_integer(count, out);
    *out++ = ' ';
    out = stpcpy(out, unit);
    if (count != 1 && count != -1) *out++ = 's';
    return out;
}

char *print_interval(int64_t interval_us, char *out) {
    int64_t days = interval_us / US_PER_DAY;
    int64_t rest_us = interval_us % US_PER_DAY;
    if (days != 0) {
        out = print_count(days, "day", out);
        if (rest_us == 0) return out;
        *out++ = ' ';
    }
    if (rest_us < 0) *out++ = '-';
    return print_time(rest_us < 0 ? -rest_us : rest_us, out);
}

char *print_months(int64_t months, char *out) {
    if (months / 12 != 0) {
        out = print_count(months / 12, "year", out);
        if (months % 12 == 0) return out;
        *out++ = ' ';
    }
    return print_count(months % 12, "month", out);
}
