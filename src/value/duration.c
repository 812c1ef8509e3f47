#include "value/duration.h"

#include "base/name.h"
#include "value/calendar.h"
#include "value/parse.h"

static int64_t unit_us(const char *text) {
    static const struct {
        const char *names[4];
        int64_t length_us;
    } units[] = {
        {{"ms", "msec", "millisecond", "milliseconds"}, US_PER_MILLISECOND},
        {{"s", "sec", "second", "seconds"}, US_PER_SECOND},
        {{"m", "min", "minute", "minutes"}, US_PER_MINUTE},
        {{"h", "hr", "hour", "hours"}, US_PER_HOUR},
        {{"d", "dy", "day", "days"}, US_PER_DAY},
    };
    for (size_t unit = 0; unit < LENGTH(units); unit++)
        for (size_t name = 0; name < LENGTH(units[unit].names); name++)
            if (name_equal(text, units[unit].names[name])) return units[unit].length_us;
    return 0;
}

bool parse_duration(const char *text, int64_t *duration_us) {
    size_t number_bytes = strspn(text, " 0123456789.");
    int64_t unit = unit_us(text + number_bytes);
    Value thousandths;
    if (unit == 0 ||
        parse_value((Bytes){text, number_bytes}, type_decimal(18, 3), &thousandths) != PARSE_OK)
        return false;
    return !multiply_overflows_i64(thousandths.integer, unit / 1000, duration_us);
}
