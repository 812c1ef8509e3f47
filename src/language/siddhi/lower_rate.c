/* Output rate limiting. */
#include "language/siddhi/lower.h"
#include "plan/rate.h"

/* In a partition, fixed periods count from the key's first event, whatever became of that. */
static Status plan_periods(const SiddhiLowering *lowering, RatePlan rate, Flow *flow) {
    Planner *planner = lowering->planner;
    const SiddhiRate *written = &lowering->query->rate;
    const Plan *pulses = NULL;
    rate.period = written->counts_events ? PERIOD_OF_ROWS : PERIOD_OF_TIME;
    if (written->counts_events) {
        TRY(siddhi_bind_count(lowering, written->period, &rate.count));
    } else {
        TRY(siddhi_bind_duration(lowering, written->period, &rate.length));
        rate.ends_before_timers = true;
        rate.start = flow->key.count > 0 ? START_AT_FIRST_PULSE : START_AT_JOB;
        if (rate.kind == RATE_FIRST) rate.start = START_AT_PASSED_ROW;
    }
    if (rate.start == START_AT_FIRST_PULSE) {
        TRY(siddhi_key_events(lowering, &pulses));
        TRY(first_columns(planner, 1, &rate.pulse_partition));
    }
    flow->has_long_bundles |= rate.kind != RATE_FIRST;
    return error_locate(planner->error, written->period->span,
                        plan_rate(planner, flow->scope.plan, pulses, rate, &flow->scope.plan));
}

Status siddhi_limit_rate(const SiddhiLowering *lowering, ColumnList groups, Flow *flow) {
    SiddhiRateKind kind = lowering->query->rate.kind;
    RatePlan rate = {.kind = RATE_ALL, .partition = flow->key};
    if (kind == SIDDHI_RATE_FIRST) {
        rate.kind = RATE_FIRST;
        rate.partition = groups;
        if (flow->key.count > 0)
            TRY(column_list_add(lowering->planner, &rate.partition, flow->key.columns[0]));
    } else if (kind != SIDDHI_RATE_ALL) {
        rate.kind = RATE_LAST;
        rate.groups = groups;
        rate.repeats = kind == SIDDHI_RATE_SNAPSHOT;
    }
    return plan_periods(lowering, rate, flow);
}

Status siddhi_snapshot_window(const SiddhiLowering *lowering, Flow *flow) {
    return plan_periods(lowering, (RatePlan){.kind = RATE_SNAPSHOT, .partition = flow->key}, flow);
}
