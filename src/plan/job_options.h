/* What the OPTIONS of a job can ask for. */
#pragma once

#include "base/error.h"

/* Zero means no limit. */
typedef struct {
    bool suspends_on_failure;
    bool wants_guarantee; /* at least once, or exactly once */
    int64_t timeout_us;
    uint64_t max_held; /* rows or groups in any one operator */
    int64_t state_ttl_us;
} JobOptions;

static inline JobOptions job_options_default(void) {
    return (JobOptions){.suspends_on_failure = true};
}

/* An unknown key fails with STATUS_UNDEFINED_OBJECT and a suggestion. */
MUST_USE Status job_options_set(JobOptions *options, const char *key, const char *value,
                                Error *error);

/* Reads a length of time, or `off` as zero. */
bool parse_state_ttl(const char *text, int64_t *ttl_us);
