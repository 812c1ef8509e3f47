#include "plan/versions.h"

#include "plan/builder.h"
#include "plan/event_time.h"

static bool keeps_last(const Plan *plan) {
    while (plan->kind == PLAN_PROJECT)
        plan = plan_input(plan);
    return plan->kind == PLAN_TOP_N && plan->top_n.later_wins_ties;
}

/* The first, or -1. */
static int find_event_time(const Plan *plan) {
    for (uint32_t column = 0; column < plan->schema.count; column++)
        if (plan->times[column].is_event_time) return (int)column;
    return -1;
}

bool has_versions(const Plan *plan) { return keeps_last(plan) || find_event_time(plan) >= 0; }

static Status beneath_deduplication(Planner *planner, const Plan *top, Versions *out) {
    *out = (Versions){plan_input(top), top->top_n.order.keys[0].column, true, top->top_n.partition};
    return top->top_n.adds_rank ? plan_with_first_rank(planner, &out->plan) : STATUS_OK;
}

/* Where a projection puts a column of its input, which is added if it is not there. */
static Status pass_through(Planner *planner, const Plan *input, ProjectPlan *project,
                           uint32_t *column) {
    for (uint32_t index = 0; index < project->count; index++) {
        if (project->values[index]->kind != EXPR_COLUMN ||
            project->values[index]->column != *column)
            continue;
        *column = index;
        return STATUS_OK;
    }
    uint32_t count = project->count;
    const Expr **values = arena_allocate(planner->arena, count + 1, sizeof(Expr *));
    const char **names = arena_allocate(planner->arena, count + 1, sizeof(char *));
    if (!values || !names) return fail_memory(planner->error);
    memcpy(values, project->values, count * sizeof(Expr *));
    memcpy(names, project->names, count * sizeof(char *));
    names[count] = plan_name(input, *column);
    TRY(plan_column(planner, input, *column, &values[count]));
    *project = (ProjectPlan){values, names, count + 1, false};
    *column = count;
    return STATUS_OK;
}

static Status unwrap(Planner *planner, const Plan *plan, Versions *out) {
    if (plan->kind == PLAN_TOP_N) return beneath_deduplication(planner, plan, out);
    TRY(unwrap(planner, plan_input(plan), out));
    ProjectPlan project = plan->project;
    uint32_t *key = arena_copy(planner->arena, out->key.columns, out->key.count, sizeof *key);
    if (!key) return fail_memory(planner->error);
    TRY(pass_through(planner, out->plan, &project, &out->time_column));
    for (uint32_t index = 0; index < out->key.count; index++)
        TRY(pass_through(planner, out->plan, &project, &key[index]));
    out->key.columns = key;
    return plan_project(planner, out->plan, project.values, project.names, project.count,
                        &out->plan);
}

Status find_versions(Planner *planner, const Plan *plan, Versions *out) {
    if (keeps_last(plan)) return unwrap(planner, plan, out);
    int column = find_event_time(plan);
    *out = (Versions){plan, .time_column = (uint32_t)column};
    if (column >= 0) return STATUS_OK;
    Status status = fail(planner->error, STATUS_INVALID,
                         "FOR SYSTEM_TIME needs a table, or versions with an event time");
    error_hint(planner->error, "Join a stream that has a watermark, or a view that only keeps the "
                               "row with ROW_NUMBER() = 1 by descending event time.");
    return status;
}

Status require_version_time(Planner *planner, const Plan *left, const Expr *as_of) {
    if (as_of->kind != EXPR_COLUMN || as_of->column >= left->schema.count)
        return fail(planner->error, STATUS_INVALID,
                    "FOR SYSTEM_TIME AS OF must name a column of the left side");
    TRY(require_time_type(&left->schema.fields[as_of->column], planner->error));
    return require_event_time(planner, left, as_of->column, "FOR SYSTEM_TIME");
}
