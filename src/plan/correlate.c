#include "plan/correlate.h"

#include "plan/node_rules.h"

static uint32_t count_outputs(const Plan *plan) { return plan->correlate->output_count; }

static void derive_correlate(Plan *plan, Columns *columns) {
    for (uint32_t index = 0; index < count_outputs(plan); index++)
        pass_column(columns, plan_input(plan), plan->correlate->outputs[index].column, false);
    plan->is_changelog = false;
    plan->is_delayed = true;
}

static Status visit_correlate(const ColumnVisit *visit, Plan *draft) {
    CorrelatePlan *settings = copy_items(visit, draft->correlate, 1, sizeof *settings);
    CorrelatedColumn *outputs =
        copy_items(visit, draft->correlate->outputs, count_outputs(draft), sizeof *outputs);
    if (!settings || !outputs) return fail_memory(visit->planner->error);
    draft->correlate = settings;
    settings->outputs = outputs;
    visit_column(visit, &settings->key_column);
    visit_column(visit, &settings->source_column);
    for (uint32_t index = 0; index < settings->output_count; index++)
        visit_column(visit, &outputs[index].column);
    return STATUS_OK;
}

static void describe_pattern(const CorrelatePlan *settings, Presence pattern, Buffer *out) {
    const char *separator = "";
    for (uint32_t source = 0; source < settings->source_count; source++) {
        if (!((pattern.present | pattern.absent) >> source & 1)) continue;
        buffer_format(out, "%s%s%u", separator, pattern.absent >> source & 1 ? "not " : "",
                      source + 1);
        separator = " and ";
    }
}

static void describe_correlate(const Plan *plan, Buffer *out) {
    const CorrelatePlan *settings = plan->correlate;
    buffer_format(out, "correlate by %s", plan_name(plan_input(plan), settings->key_column));
    for (uint32_t index = 0; index < settings->pattern_count; index++) {
        buffer_append_string(out, index ? ", or " : " when in sources ");
        describe_pattern(settings, settings->patterns[index], out);
    }
}

static void describe_keys(const Plan *plan, Buffer *out) {
    (void)plan;
    buffer_append_string(out, "a row of each source, for each key that their windows hold");
}

const NodeRules CORRELATE_RULES = {
    .count_own_columns = count_outputs,
    .derive = derive_correlate,
    .visit = visit_correlate,
    .describe = describe_correlate,
    .describe_state = describe_keys,
};

Status plan_correlate(Planner *planner, const Plan *input, CorrelatePlan settings,
                      const Plan **out) {
    Plan draft = {PLAN_CORRELATE,
                  .correlate = arena_copy(planner->arena, &settings, 1, sizeof settings)};
    if (!draft.correlate) return fail_memory(planner->error);
    return plan_derive_over(planner, input, draft, out);
}
