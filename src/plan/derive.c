/* What follows from a node's kind, settings and inputs: its columns, which of them still have a
 * watermark, and what kind of rows it gives. Each rule stands here once, so that rewrites cannot
 * get it wrong. */
#include "plan/planner.h"

#include "base/limits.h"

/* Running a plan recurses once for each level. */
enum { MAX_PLAN_HEIGHT = 4 * MAX_DEPTH };

typedef struct {
    Field *fields;
    TimeRole *times;
    uint32_t count;
} Columns;

static void add_column(Columns *columns, const char *name, Type type, TimeRole time) {
    columns->fields[columns->count] = (Field){name, type};
    columns->times[columns->count++] = time;
}

static void pass_column(Columns *columns, const Plan *input, uint32_t column, bool keeps_time) {
    TimeRole time = keeps_time ? input->times[column] : (TimeRole){0};
    add_column(columns, plan_name(input, column), plan_type(input, column), time);
}

static void pass_all(Columns *columns, const Plan *input, bool keeps_time) {
    for (uint32_t column = 0; column < input->schema.count; column++)
        pass_column(columns, input, column, keeps_time);
}

static void add_window_columns(Columns *columns, const WindowShape *shape, TimeRole source) {
    Type type = type_of(shape->is_integer ? TYPE_BIGINT : TYPE_TIMESTAMP);
    TimeRole end = {.closes = true};
    if (source.is_event_time) end = (TimeRole){source.lane, source.lag, .closes = true};
    TimeRole start = end;
    start.closing_delay = shape->size;
    if (shape->kind == WINDOW_SESSION) start = (TimeRole){0}; /* it does not tell the end */
    TimeRole time = end;
    time.closing_delay = window_grain(shape);
    time.is_event_time = source.is_event_time;
    add_column(columns, "window_start", type, start);
    add_column(columns, "window_end", type, end);
    add_column(columns, "window_time", type, time);
}

static void derive_scan(Plan *plan, Columns *columns) {
    const Relation *relation = plan->scan.relation;
    for (uint32_t index = 0; index < plan->scan.fields.count; index++) {
        const Field *field = &relation->schema.fields[plan->scan.fields.columns[index]];
        add_column(columns, field->name, field->type, (TimeRole){0});
    }
    plan->time_options = relation->time_options;
    bool is_finite = relation_is_finite(relation);
    if (is_finite) plan->time_options.idle_timeout_us = 0; /* reading speed may change nothing */
    plan->is_finite = is_finite || plan->scan.will_end;
    plan->may_be_undecoded = true;
}

static void derive_project(Plan *plan, Columns *columns) {
    const Plan *input = plan_input(plan);
    for (uint32_t index = 0; index < plan->project.count; index++) {
        const Expr *value = plan->project.values[index];
        TimeRole time = {0};
        if (value->kind == EXPR_COLUMN) time = input->times[value->column];
        if (expr_is_call_of(value, "proctime"))
            time = (TimeRole){.lane = LANE_CLOCK, .is_event_time = true};
        add_column(columns, plan->project.names[index], value->type, time);
    }
    plan->may_be_undecoded &= plan->project.defers_decoding;
}

/* A column keeps what all inputs promise. A finite input with no watermark promises that it will
 * end, and holds the others back until then. */
static TimeRole union_role(const Plan *plan, uint32_t column) {
    TimeRole shared = plan_input(plan)->times[column];
    for (uint32_t index = 1; index < plan->input_count && !shared.lane; index++)
        if (plan->inputs[index]->times[column].lane) shared = plan->inputs[index]->times[column];
    for (uint32_t index = 0; index < plan->input_count; index++) {
        TimeRole own = plan->inputs[index]->times[column];
        if (!own.lane && plan->inputs[index]->is_finite) continue;
        if (own.lane != shared.lane) return (TimeRole){0};
        shared.lag = max_i64(shared.lag, own.lag);
        shared.is_event_time &= own.is_event_time;
        shared.closes &= own.closes;
        shared.closing_delay = max_i64(shared.closing_delay, own.closing_delay);
    }
    return shared;
}

static void derive_union(Plan *plan, Columns *columns) {
    pass_all(columns, plan_input(plan), false);
    for (uint32_t column = 0; column < columns->count; column++)
        columns->times[column] = union_role(plan, column);
}

static void derive_watermark(Plan *plan, Columns *columns) {
    pass_all(columns, plan_input(plan), true);
    for (uint32_t column = 0; column < columns->count; column++)
        if (columns->times[column].lane != LANE_CLOCK) columns->times[column] = (TimeRole){0};
    columns->times[plan->watermark.column] =
        (TimeRole){LANE_FIRST_EVENT_TIME, plan->watermark.lag, .is_event_time = true};
}

static void derive_window(Plan *plan, Columns *columns) {
    const Plan *input = plan_input(plan);
    bool holds_rows = plan->window.shape.kind == WINDOW_SESSION;
    pass_all(columns, input, !holds_rows);
    add_window_columns(columns, &plan->window.shape, input->times[plan->window.time_column]);
    plan->is_delayed |= holds_rows;
}

static void derive_aggregate(Plan *plan, Columns *columns) {
    const AggregatePlan *aggregate = &plan->aggregate;
    const Plan *input = plan_input(plan);
    for (uint32_t key = 0; key < aggregate->keys.count; key++) {
        uint32_t column = aggregate->keys.columns[key];
        bool is_bound = aggregate->reporting == REPORT_ON_CLOSE && input->times[column].closes &&
                        input->times[column].lane == input->times[aggregate->time_column].lane;
        pass_column(columns, input, column, is_bound);
    }
    for (uint32_t call = 0; call < aggregate->call_count; call++)
        add_column(columns, aggregate->calls[call].label, aggregate->calls[call].type,
                   (TimeRole){0});
    if (aggregate->reporting == REPORT_BY_WINDOW)
        add_window_columns(columns, &aggregate->shape, input->times[aggregate->time_column]);
    plan->is_changelog = aggregate->reporting == REPORT_CHANGES;
    plan->is_delayed |= !plan->is_changelog;
}

static void derive_reorder(Plan *plan, Columns *columns) {
    pass_all(columns, plan_input(plan), false);
    columns->times[plan->reorder_column] = plan_input(plan)->times[plan->reorder_column];
    plan->is_delayed = true;
}

static void derive_columns(Plan *plan, Columns *columns) {
    switch (plan->kind) {
    case PLAN_SCAN: derive_scan(plan, columns); break;
    case PLAN_PROJECT: derive_project(plan, columns); break;
    case PLAN_UNION: derive_union(plan, columns); break;
    case PLAN_WATERMARK: derive_watermark(plan, columns); break;
    case PLAN_REORDER: derive_reorder(plan, columns); break;
    case PLAN_WINDOW: derive_window(plan, columns); break;
    case PLAN_AGGREGATE: derive_aggregate(plan, columns); break;
    case PLAN_FILTER:
    case PLAN_DISTINCT:
    case PLAN_LIMIT: pass_all(columns, plan_input(plan), true); break;
    case PLAN_SORT:
    case PLAN_TOP_N:
        pass_all(columns, plan_input(plan), false);
        plan->is_changelog = plan->kind == PLAN_TOP_N;
        plan->is_delayed = true;
        break;
    case PLAN_EMIT:
        pass_all(columns, plan_input(plan), false);
        plan->is_changelog = false;
        break;
    }
}

static void inherit(Plan *plan) {
    plan->time_options = (TimeOptions){0};
    plan->height = 1;
    plan->is_finite = true;
    plan->is_changelog = false;
    plan->is_delayed = false;
    plan->may_be_undecoded = false;
    for (uint32_t index = 0; index < plan->input_count; index++) {
        const Plan *input = plan->inputs[index];
        TimeOptions *time = &plan->time_options;
        time->idle_timeout_us = max_i64(time->idle_timeout_us, input->time_options.idle_timeout_us);
        time->max_jump_us = max_i64(time->max_jump_us, input->time_options.max_jump_us);
        plan->height = max_u32(plan->height, input->height + 1);
        plan->is_finite &= input->is_finite;
        plan->is_changelog |= input->is_changelog;
        plan->is_delayed |= input->is_delayed;
        plan->may_be_undecoded |= input->may_be_undecoded;
    }
    bool passes_undecoded = plan->kind == PLAN_FILTER || plan->kind == PLAN_PROJECT ||
                            plan->kind == PLAN_WATERMARK || plan->kind == PLAN_LIMIT;
    plan->may_be_undecoded &= passes_undecoded;
}

static size_t most_columns(const Plan *plan) {
    switch (plan->kind) {
    case PLAN_SCAN: return plan->scan.fields.count;
    case PLAN_PROJECT: return plan->project.count;
    case PLAN_AGGREGATE:
        return (size_t)plan->aggregate.keys.count + plan->aggregate.call_count +
               WINDOW_COLUMN_COUNT;
    default: return (size_t)plan_input(plan)->schema.count + WINDOW_COLUMN_COUNT;
    }
}

Status plan_derive(Planner *planner, const Plan *draft, const Plan **out) {
    Arena *arena = planner->arena;
    Plan *plan = arena_copy(arena, draft, 1, sizeof *plan);
    if (!plan) return fail_memory(planner->error);
    plan->inputs = arena_copy(arena, draft->inputs, draft->input_count, sizeof(Plan *));
    Columns columns = {
        .fields = arena_allocate(arena, most_columns(draft), sizeof(Field)),
        .times = arena_allocate(arena, most_columns(draft), sizeof(TimeRole)),
    };
    if (!plan->inputs || !columns.fields || !columns.times) return fail_memory(planner->error);

    inherit(plan);
    if (plan->height > MAX_PLAN_HEIGHT)
        return fail(planner->error, STATUS_LIMIT, "query is nested too deeply (limit %d operators)",
                    MAX_PLAN_HEIGHT);
    derive_columns(plan, &columns);
    plan->schema = (Schema){columns.fields, columns.count};
    plan->times = columns.times;
    *out = plan;
    return STATUS_OK;
}

Status plan_derive_over(Planner *planner, const Plan *input, Plan draft, const Plan **out) {
    draft.inputs = &input;
    draft.input_count = 1;
    return plan_derive(planner, &draft, out);
}

Status plan_column(Planner *planner, const Plan *plan, uint32_t column, const Expr **out) {
    return expr_column(&planner->exprs, column, plan_name(plan, column), plan_type(plan, column),
                       out);
}

Status plan_columns(Planner *planner, const Plan *plan, uint32_t extra, const Expr ***out) {
    uint32_t count = plan->schema.count;
    const Expr **values = arena_zeroed(planner->arena, (size_t)count + extra, sizeof(Expr *));
    if (!values) return fail_memory(planner->error);
    for (uint32_t column = 0; column < count; column++)
        TRY(plan_column(planner, plan, column, &values[column]));
    *out = values;
    return STATUS_OK;
}

Status first_columns(Planner *planner, uint32_t count, ColumnList *out) {
    uint32_t *columns = arena_allocate(planner->arena, count, sizeof *columns);
    if (!columns) return fail_memory(planner->error);
    for (uint32_t column = 0; column < count; column++)
        columns[column] = column;
    *out = (ColumnList){columns, count};
    return STATUS_OK;
}
