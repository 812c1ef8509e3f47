/* Reads the value of one `'key' = 'value'` option, and words what is wrong with it. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *key;
    const char *value;
    Error *error;
} OptionText;

/* Fails, saying that the value must be `expected`. */
Status option_fail(OptionText option, const char *expected);

Status option_read_flag(OptionText option, bool *out);
Status option_read_count(OptionText option, int64_t *out);
/* Refuses a length of zero. */
Status option_read_duration(OptionText option, int64_t *duration_us);
