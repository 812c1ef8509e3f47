#include "plan/job_options.h"

#include "base/integer.h"
#include "base/name.h"
#include "value/calendar.h"
#include "value/duration.h"
#include "value/parse.h"

typedef struct {
    const char *key;
    const char *value;
    Error *error;
} Setting;

static Status fail_value(Setting setting, const char *expected) {
    return fail(setting.error, STATUS_INVALID, "option '%s' must be %s, not '%s'", setting.key,
                expected, excerpt(bytes_of(setting.value)).text);
}

static Status fail_needs_state(Setting setting) {
    Status status = fail(setting.error, STATUS_UNSUPPORTED,
                         "option '%s' = '%s' is not supported: it needs a state folder",
                         setting.key, excerpt(bytes_of(setting.value)).text);
    error_hint(setting.error, "This version keeps a job's state in memory only.");
    return status;
}

static Status read_flag(Setting setting, bool *out) {
    *out = name_equal(setting.value, "true");
    if (*out || name_equal(setting.value, "false")) return STATUS_OK;
    return fail_value(setting, "true or false");
}

static Status read_count(Setting setting, int64_t *out) {
    Value number;
    if (parse_value(bytes_of(setting.value), type_of(TYPE_BIGINT), &number) != PARSE_OK ||
        number.integer < 0)
        return fail_value(setting, "a whole number from 0");
    *out = number.integer;
    return STATUS_OK;
}

static Status set_guarantee(JobOptions *options, Setting setting) {
    static const char *const durable[] = {"atLeastOnce", "AT_LEAST_ONCE", "exactlyOnce",
                                          "EXACTLY_ONCE"};
    options->wants_guarantee = !name_equal(setting.value, "none");
    if (!options->wants_guarantee) return STATUS_OK;
    for (size_t at = 0; at < LENGTH(durable); at++)
        if (name_equal(setting.value, durable[at])) return STATUS_OK;
    return fail_value(setting, "none, atLeastOnce or exactlyOnce");
}

/* Without a guarantee there are no checkpoints to space out. */
static Status set_snapshot_interval(JobOptions *options, Setting setting) {
    (void)options;
    int64_t interval_ms;
    return read_count(setting, &interval_ms);
}

static Status set_initial_snapshot(JobOptions *options, Setting setting) {
    (void)options;
    return fail_needs_state(setting);
}

static Status set_suspend_on_failure(JobOptions *options, Setting setting) {
    return read_flag(setting, &options->suspends_on_failure);
}

static Status set_timeout(JobOptions *options, Setting setting) {
    int64_t timeout_ms;
    TRY(read_count(setting, &timeout_ms));
    if (multiply_overflows_i64(timeout_ms, US_PER_MILLISECOND, &options->timeout_us))
        options->timeout_us = INT64_MAX;
    return STATUS_OK;
}

static Status set_max_held(JobOptions *options, Setting setting) {
    int64_t count;
    TRY(read_count(setting, &count));
    options->max_held = (uint64_t)count;
    return STATUS_OK;
}

bool parse_state_ttl(const char *text, int64_t *ttl_us) {
    *ttl_us = 0;
    return name_equal(text, "off") || (parse_duration(text, ttl_us) && *ttl_us > 0);
}

static Status set_state_ttl(JobOptions *options, Setting setting) {
    if (parse_state_ttl(setting.value, &options->state_ttl_us)) return STATUS_OK;
    return fail_value(setting, "a length of time such as 10s or 1h, or off");
}

/* These matter only to a cluster. */
static Status ignore_flag(JobOptions *options, Setting setting) {
    (void)options;
    bool is_on;
    return read_flag(setting, &is_on);
}

Status job_options_set(JobOptions *options, const char *key, const char *value, Error *error) {
    static const struct {
        const char *key;
        Status (*set)(JobOptions *options, Setting setting);
    } known[] = {
        {"processingGuarantee", set_guarantee},
        {"snapshotIntervalMillis", set_snapshot_interval},
        {"initialSnapshotName", set_initial_snapshot},
        {"suspendOnFailure", set_suspend_on_failure},
        {"timeoutMillis", set_timeout},
        {"maxProcessorAccumulatedRecords", set_max_held},
        {"stateTtl", set_state_ttl},
        {"autoScaling", ignore_flag},
        {"splitBrainProtectionEnabled", ignore_flag},
        {"metricsEnabled", ignore_flag},
        {"storeMetricsAfterJobCompletion", ignore_flag},
        {"requireSnapshotBeforeProcessing", ignore_flag},
    };
    Suggestion suggestion = suggestion_for(key);
    for (size_t at = 0; at < LENGTH(known); at++) {
        if (name_equal(key, known[at].key))
            return known[at].set(options, (Setting){known[at].key, value, error});
        suggestion_offer(&suggestion, known[at].key);
    }
    Status status = fail(error, STATUS_UNDEFINED_OBJECT, "option '%s' does not exist for a job",
                         excerpt(bytes_of(key)).text);
    return suggestion_hint(&suggestion, error, status);
}
