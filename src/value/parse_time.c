/* Text to dates and times, in the forms of ISO 8601:
 *
 *   date        YYYY-MM-DD
 *   time        HH:MM[:SS[.fraction]]
 *   timestamp   date [{space or T} time [[space] {Z or ±HH[[:]MM]}]]
 */
#include "base/name.h"
#include "value/calendar.h"
#include "value/parse.h"
#include "value/word.h"

/* A fault sticks, so the grammar reads straight through and is judged once, by finish(). */
typedef struct {
    Bytes text;
    size_t at;
    bool is_malformed;
    bool is_cut; /* it had digits finer than a microsecond */
} TimeText;

static bool at_end(const TimeText *in) { return in->at == in->text.length; }
static bool at_digit(const TimeText *in) {
    return !at_end(in) && ascii_is_digit(in->text.data[in->at]);
}
static int take_digit(TimeText *in) { return in->text.data[in->at++] - '0'; }

static bool take(TimeText *in, char upper) {
    if (at_end(in) || ascii_upper(in->text.data[in->at]) != upper) return false;
    in->at++;
    return true;
}

static void expect(TimeText *in, char upper) {
    if (!take(in, upper)) in->is_malformed = true;
}

/* The result is within the bounds even after a fault. */
static int take_number(TimeText *in, int digits, int least, int greatest) {
    int number = 0;
    for (; digits > 0 && at_digit(in); digits--)
        number = number * 10 + take_digit(in);
    if (digits == 0 && number >= least && number <= greatest) return number;
    in->is_malformed = true;
    return least;
}

static int64_t take_date(TimeText *in) {
    CivilDate date;
    date.year = take_number(in, 4, 0, 9999);
    expect(in, '-');
    date.month = take_number(in, 2, 1, 12);
    expect(in, '-');
    date.day = take_number(in, 2, 1, days_in_month(date.year, date.month));
    return days_from_civil(date) * US_PER_DAY;
}

static int64_t take_fraction(TimeText *in) {
    int64_t fraction_us = 0;
    if (!at_digit(in)) in->is_malformed = true;
    for (int64_t place_us = US_PER_SECOND / 10; at_digit(in); place_us /= 10) {
        int digit = take_digit(in);
        fraction_us += digit * place_us;
        if (place_us == 0 && digit != 0) in->is_cut = true;
    }
    return fraction_us;
}

static int64_t take_time(TimeText *in) {
    int64_t time_us = take_number(in, 2, 0, 23) * US_PER_HOUR;
    expect(in, ':');
    time_us += take_number(in, 2, 0, 59) * US_PER_MINUTE;
    if (!take(in, ':')) return time_us;
    time_us += take_number(in, 2, 0, 59) * US_PER_SECOND;
    return take(in, '.') ? time_us + take_fraction(in) : time_us;
}

/* How far the zone is ahead of UTC. */
static int64_t take_zone(TimeText *in) {
    take(in, ' ');
    if (take(in, 'Z')) return 0;
    bool is_behind = take(in, '-');
    if (!is_behind) expect(in, '+');
    int64_t offset_us = take_number(in, 2, 0, 23) * US_PER_HOUR;
    if (take(in, ':') || at_digit(in)) offset_us += take_number(in, 2, 0, 59) * US_PER_MINUTE;
    return is_behind ? -offset_us : offset_us;
}

static ParseResult finish(const TimeText *in, int64_t value_us, int64_t *out) {
    if (in->is_malformed || !at_end(in)) return PARSE_MALFORMED;
    if (!timestamp_in_range(value_us)) return PARSE_OUT_OF_RANGE;
    *out = value_us;
    return in->is_cut ? PARSE_INEXACT : PARSE_OK;
}

ParseResult parse_date(Bytes text, int64_t *date_us) {
    TimeText in = {.text = text};
    return finish(&in, take_date(&in), date_us);
}

ParseResult parse_time(Bytes text, int64_t *time_us) {
    TimeText in = {.text = text};
    return finish(&in, take_time(&in), time_us);
}

ParseResult parse_timestamp(Bytes text, int64_t *timestamp_us) {
    TimeText in = {.text = text};
    int64_t value_us = take_date(&in);
    if (take(&in, ' ') || take(&in, 'T')) {
        value_us += take_time(&in);
        if (!at_end(&in)) value_us -= take_zone(&in);
    }
    return finish(&in, value_us, timestamp_us);
}
