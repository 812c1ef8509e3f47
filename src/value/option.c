#include "value/option.h"

#include "base/name.h"
#include "value/duration.h"
#include "value/parse.h"

Status option_fail(OptionText option, const char *expected) {
    return fail(option.error, STATUS_INVALID, "option '%s' must be %s, not '%s'", option.key,
                expected, excerpt(bytes_of(option.value)).text);
}

Status option_read_flag(OptionText option, bool *out) {
    *out = name_equal(option.value, "true");
    if (*out || name_equal(option.value, "false")) return STATUS_OK;
    return option_fail(option, "true or false");
}

Status option_read_count(OptionText option, int64_t *out) {
    Value number;
    if (parse_value(bytes_of(option.value), type_of(TYPE_BIGINT), &number) != PARSE_OK ||
        number.integer < 0)
        return option_fail(option, "a whole number from 0");
    *out = number.integer;
    return STATUS_OK;
}

Status option_read_duration(OptionText option, int64_t *duration_us) {
    if (parse_duration(option.value, duration_us) && *duration_us > 0) return STATUS_OK;
    return option_fail(option, "a length of time such as 500ms, 10s, 5m, 1h or 2d");
}
