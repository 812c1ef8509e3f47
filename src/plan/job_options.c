#include "plan/job_options.h"

#include "base/integer.h"
#include "base/name.h"
#include "value/calendar.h"
#include "value/duration.h"
#include "value/option.h"

static Status fail_needs_state(OptionText option) {
    Status status = fail(option.error, STATUS_UNSUPPORTED,
                         "option '%s' = '%s' is not supported: it needs a state folder", option.key,
                         excerpt(bytes_of(option.value)).text);
    error_hint(option.error, "This version keeps a job's state in memory only.");
    return status;
}

static Status set_guarantee(JobOptions *options, OptionText option) {
    static const char *const durable[] = {"atLeastOnce", "AT_LEAST_ONCE", "exactlyOnce",
                                          "EXACTLY_ONCE"};
    options->wants_guarantee = !name_equal(option.value, "none");
    if (!options->wants_guarantee) return STATUS_OK;
    for (size_t at = 0; at < LENGTH(durable); at++)
        if (name_equal(option.value, durable[at])) return STATUS_OK;
    return option_fail(option, "none, atLeastOnce or exactlyOnce");
}

/* Without a guarantee there are no checkpoints to space out. */
static Status set_snapshot_interval(JobOptions *options, OptionText option) {
    (void)options;
    int64_t interval_ms;
    return option_read_count(option, &interval_ms);
}

static Status set_initial_snapshot(JobOptions *options, OptionText option) {
    (void)options;
    return fail_needs_state(option);
}

static Status set_suspend_on_failure(JobOptions *options, OptionText option) {
    return option_read_flag(option, &options->suspends_on_failure);
}

static Status set_timeout(JobOptions *options, OptionText option) {
    int64_t timeout_ms;
    TRY(option_read_count(option, &timeout_ms));
    if (multiply_overflows_i64(timeout_ms, US_PER_MILLISECOND, &options->timeout_us))
        options->timeout_us = INT64_MAX;
    return STATUS_OK;
}

static Status set_max_held(JobOptions *options, OptionText option) {
    int64_t count;
    TRY(option_read_count(option, &count));
    options->max_held = (uint64_t)count;
    return STATUS_OK;
}

bool parse_state_ttl(const char *text, int64_t *ttl_us) {
    *ttl_us = 0;
    return name_equal(text, "off") || (parse_duration(text, ttl_us) && *ttl_us > 0);
}

static Status set_state_ttl(JobOptions *options, OptionText option) {
    if (parse_state_ttl(option.value, &options->state_ttl_us)) return STATUS_OK;
    return option_fail(option, "a length of time such as 10s or 1h, or off");
}

/* These matter only to a cluster. */
static Status ignore_flag(JobOptions *options, OptionText option) {
    (void)options;
    bool is_on;
    return option_read_flag(option, &is_on);
}

Status job_options_set(JobOptions *options, const char *key, const char *value, Error *error) {
    static const struct {
        const char *key;
        Status (*set)(JobOptions *options, OptionText option);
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
            return known[at].set(options, (OptionText){known[at].key, value, error});
        suggestion_offer(&suggestion, known[at].key);
    }
    Status status = fail(error, STATUS_UNDEFINED_OBJECT, "option '%s' does not exist for a job",
                         excerpt(bytes_of(key)).text);
    return suggestion_hint(&suggestion, error, status);
}
