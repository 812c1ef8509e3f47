#include "plan/revision.h"

#include "base/integer.h"
#include "plan/explain.h"
#include "plan/node_rules.h"

static Type difference_type(Type type) {
    if (type_is_floating(type)) return type_of(TYPE_DOUBLE);
    if (type.kind != TYPE_DECIMAL) return type_of(TYPE_BIGINT);
    type.precision = (uint8_t)min_u32(type.precision + 1U, DECIMAL_MAX_DIGITS);
    return type;
}

static uint32_t count_differences(const Plan *plan) { return plan->revision->difference_count; }

static void derive_revision(Plan *plan, Columns *columns) {
    const Plan *input = plan_input(plan);
    pass_all(columns, input, false);
    for (uint32_t index = 0; index < count_differences(plan); index++) {
        const Difference *difference = &plan->revision->differences[index];
        add_column(columns, difference->label,
                   difference_type(plan_type(input, difference->column)), (TimeRole){0});
    }
    plan->is_changelog = true;
}

static Status copy_settings(Planner *planner, const RevisionPlan *from, RevisionPlan **out,
                            Difference **differences) {
    *differences =
        arena_copy(planner->arena, from->differences, from->difference_count, sizeof(Difference));
    *out = arena_copy(planner->arena, from, 1, sizeof *from);
    if (!*differences || !*out) return fail_memory(planner->error);
    (*out)->differences = *differences;
    return STATUS_OK;
}

static Status visit_revision(const ColumnVisit *visit, Plan *draft) {
    RevisionPlan *settings;
    Difference *differences;
    TRY(copy_settings(visit->planner, draft->revision, &settings, &differences));
    draft->revision = settings;
    for (uint32_t index = 0; index < settings->difference_count; index++) {
        visit_column(visit, &differences[index].column);
        if (differences[index].has_witness) visit_column(visit, &differences[index].witness_column);
    }
    if (settings->has_count) visit_column(visit, &settings->count_column);
    TRY(visit_list(visit, &settings->key));
    return visit_list(visit, &settings->compared);
}

static void describe_revision(const Plan *plan, Buffer *out) {
    const RevisionPlan *settings = plan->revision;
    buffer_append_string(out, "revise the row");
    describe_columns(plan, " for each", settings->key, out);
    for (uint32_t index = 0; index < settings->difference_count; index++)
        buffer_format(out, "%s%s", index ? ", " : ", with the change in ",
                      plan_name(plan, settings->differences[index].column));
}

static void describe_current_rows(const Plan *plan, Buffer *out) {
    buffer_append_string(out, plan->revision->key.count > 0
                                  ? "one row for each group that its input keeps"
                                  : "one row");
}

const NodeRules REVISION_RULES = {
    .passes_columns = true,
    .count_own_columns = count_differences,
    .derive = derive_revision,
    .visit = visit_revision,
    .describe = describe_revision,
    .describe_state = describe_current_rows,
};

Status plan_revision(Planner *planner, const Plan *input, RevisionPlan settings, const Plan **out) {
    for (uint32_t index = 0; index < settings.difference_count; index++) {
        Type type = plan_type(input, settings.differences[index].column);
        if (!type_is_number(type))
            return fail(planner->error, STATUS_TYPE_MISMATCH, "%s needs a number, not %s",
                        settings.differences[index].label, type_name(type).text);
    }
    RevisionPlan *copy;
    Difference *differences;
    TRY(copy_settings(planner, &settings, &copy, &differences));
    return plan_derive_over(planner, input, (Plan){PLAN_REVISION, .revision = copy}, out);
}
