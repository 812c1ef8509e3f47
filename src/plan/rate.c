#include "plan/rate.h"

#include <inttypes.h>

#include "plan/clock.h"
#include "plan/explain.h"
#include "plan/node_rules.h"
#include "plan/retain.h"

static void derive_rate(Plan *plan, Columns *columns) {
    const Plan *input = plan_input(plan);
    pass_all(columns, input, false);
    plan->reads_clock = plan->rate->period == PERIOD_OF_TIME;
    plan->is_changelog = input->is_changelog && plan->rate->kind != RATE_SNAPSHOT;
    plan->is_delayed = true;
}

/* Without some of its columns, a retraction could remove a row from another place in the order. */
static bool needs_whole_rows(const Plan *plan) {
    const Plan *input = plan_input(plan);
    return plan->rate->kind == RATE_SNAPSHOT && input->is_changelog &&
           !retracts_oldest(input, plan->rate->partition);
}

static Status visit_rate(const ColumnVisit *visit, Plan *draft) {
    if (visit->uses && needs_whole_rows(draft))
        for (uint32_t column = 0; column < plan_input(draft)->schema.count; column++)
            visit->uses[column] = 1;
    RatePlan *rate = copy_items(visit, draft->rate, 1, sizeof *rate);
    if (!rate) return fail_memory(visit->planner->error);
    draft->rate = rate;
    if (draft->input_count > 1) TRY(visit_side_list(visit, RIGHT, &rate->pulse_partition));
    TRY(visit_list(visit, &rate->partition));
    return visit_list(visit, &rate->groups);
}

/* ---- In words ---- */

static void describe_period(const Plan *plan, Buffer *out) {
    static const char *const counted[] = {
        [PERIOD_OF_ROWS] = "rows",
        [PERIOD_OF_TICKS] = "ticks",
        [PERIOD_OF_EITHER_SIGN] = "insertions or retractions",
    };
    static const char *const starts[] = {
        [START_AT_EPOCH] = "",
        [START_AT_JOB] = " from the job's start",
        [START_AT_FIRST_PULSE] = " from the first row",
        [START_AT_PASSED_ROW] = " from each row that passes",
    };
    const RatePlan *rate = plan->rate;
    buffer_append_string(out, rate->period == PERIOD_OF_INPUT ? " at the end" : " every ");
    if (rate->period == PERIOD_OF_TIME) {
        describe_clock_duration(plan, rate->length, out);
        buffer_append_string(out, starts[rate->start]);
    } else if (rate->period != PERIOD_OF_INPUT) {
        buffer_format(out, "%" PRIu64 " %s", rate->count, counted[rate->period]);
    }
    if (plan->input_count > 1) buffer_append_string(out, " of the second input");
}

static void describe_rate(const Plan *plan, Buffer *out) {
    static const char *const kinds[] = {
        [RATE_ALL] = "all rows",
        [RATE_FIRST] = "the first row",
        [RATE_FIRST_TICK] = "the first tick",
        [RATE_LAST] = "the last row",
        [RATE_LAST_BY_SIGN] = "the last row of each sign",
        [RATE_NET] = "the net change",
        [RATE_SNAPSHOT] = "a snapshot",
    };
    const RatePlan *rate = plan->rate;
    buffer_format(out, "emit %s", kinds[rate->kind]);
    describe_columns(plan, " by", rate->groups, out);
    describe_period(plan, out);
    describe_columns(plan, " for each", rate->partition, out);
    if (rate->repeats) buffer_append_string(out, ", changed or not");
}

static bool keeps_partitions(const RatePlan *rate) {
    if (rate->partition.count == 0) return false;
    if (rate->period == PERIOD_OF_TIME) return rate->start == START_AT_FIRST_PULSE || rate->repeats;
    return rate->count > 1 || rate->repeats;
}

/* A snapshot's rows are its input's to forget. */
static bool rate_keeps_keys(const Plan *plan) {
    const RatePlan *rate = plan->rate;
    if (rate->kind == RATE_SNAPSHOT) return false;
    return keeps_partitions(rate) || (rate->repeats && rate->groups.count > 0);
}

static void describe_held(const Plan *plan, Buffer *out) {
    const RatePlan *rate = plan->rate;
    if (keeps_partitions(rate))
        describe_kept(plan, "one period for each key", out);
    else if (rate->repeats && rate->groups.count > 0)
        describe_kept(plan, "the last rows of each group", out);
    else if (rate->kind == RATE_SNAPSHOT && !plan_input(plan)->is_changelog)
        describe_kept(plan, "every row", out);
    else if (rate->kind == RATE_SNAPSHOT)
        buffer_append_string(out, "each row, until it is retracted");
    else if (rate_passes_at_once(rate))
        buffer_append_string(out, "a mark for each key, until its period ends");
    else if (rate->kind == RATE_ALL)
        buffer_append_string(out, "each row, until its period ends");
    else
        buffer_append_string(out, "the last rows of each group, until their period ends");
}

const NodeRules RATE_RULES = {
    .passes_columns = true,
    .derive = derive_rate,
    .visit = visit_rate,
    .keeps_keys = rate_keeps_keys,
    .describe = describe_rate,
    .describe_state = describe_held,
};

Status plan_rate(Planner *planner, const Plan *input, const Plan *pulses, RatePlan rate,
                 const Plan **out) {
    if (rate.period == PERIOD_OF_TIME) {
        TRY(plan_with_clock(planner, &input, "an output rate"));
        if (pulses) TRY(plan_with_clock(planner, &pulses, "an output rate"));
    }
    rate.ends_before_timers |= rate.start == START_AT_PASSED_ROW;
    const Plan *inputs[] = {input, pulses};
    Plan draft = {PLAN_RATE, inputs, pulses ? 2 : 1,
                  .rate = arena_copy(planner->arena, &rate, 1, sizeof rate)};
    if (!draft.rate) return fail_memory(planner->error);
    return plan_derive(planner, &draft, out);
}
