/* What follows from a node's kind, settings and inputs: its columns, which of them still have a
 * watermark, and what kind of rows it gives. Each rule stands here once, so that rewrites cannot
 * get it wrong. */
#include "plan/derive.h"

#include "plan/node_rules.h"

void add_column(Columns *columns, const char *name, Type type, TimeRole time) {
    columns->fields[columns->count] = (Field){name, type};
    columns->times[columns->count++] = time;
}

void pass_column(Columns *columns, const Plan *input, uint32_t column, bool keeps_time) {
    TimeRole time = keeps_time ? input->times[column] : (TimeRole){0};
    add_column(columns, plan_name(input, column), plan_type(input, column), time);
}

void pass_all(Columns *columns, const Plan *input, bool keeps_time) {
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
    plan->is_stored = is_finite && !plan->scan.is_live;
    plan->is_finite = plan->is_stored || (plan->scan.will_end && !plan->scan.is_live);
    plan->is_changelog = plan->scan.is_live;
    plan->may_be_undecoded = true;
}

static void derive_project(Plan *plan, Columns *columns) {
    const Plan *input = plan_input(plan);
    for (uint32_t index = 0; index < plan->project.count; index++) {
        const Expr *value = plan->project.values[index];
        TimeRole time = {0};
        if (value->kind == EXPR_COLUMN) time = input->times[value->column];
        if (expr_is_call_of(value, "proctime"))
            time = (TimeRole){.lane = LANE_CLOCK, .is_event_time = true, .is_ordered = true};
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
    shared.is_ordered = false;
    for (uint32_t index = 0; index < plan->input_count; index++) {
        TimeRole own = plan->inputs[index]->times[column];
        if (!own.lane && plan->inputs[index]->is_finite) continue;
        if (!own.lane || (own.lane == LANE_CLOCK) != (shared.lane == LANE_CLOCK))
            return (TimeRole){0};
        shared.lag = max_i64(shared.lag, own.lag);
        shared.is_event_time &= own.is_event_time;
        shared.closes &= own.closes;
        shared.closing_delay = max_i64(shared.closing_delay, own.closing_delay);
    }
    return shared;
}

static bool follow_same_lanes(const Plan *plan, uint32_t a, uint32_t b) {
    for (uint32_t index = 0; index < plan->input_count; index++)
        if (plan->inputs[index]->times[a].lane != plan->inputs[index]->times[b].lane) return false;
    return true;
}

/* Columns share a lane of the output if they share one in every input. */
static void derive_union(Plan *plan, Columns *columns) {
    pass_all(columns, plan_input(plan), false);
    uint32_t first_in_lane[LANE_COUNT] = {0};
    Lane next_lane = LANE_FIRST_EVENT_TIME;
    for (uint32_t column = 0; column < columns->count; column++) {
        TimeRole role = union_role(plan, column);
        if (role.lane >= LANE_FIRST_EVENT_TIME) {
            role.lane = LANE_FIRST_EVENT_TIME;
            while (role.lane < next_lane &&
                   !follow_same_lanes(plan, first_in_lane[role.lane], column))
                role.lane++;
            if (role.lane == LANE_COUNT) continue;
            if (role.lane == next_lane) first_in_lane[next_lane++] = column;
        }
        columns->times[column] = role;
    }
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
    bool passes_rows = reports_each_row(aggregate->reporting);
    if (passes_rows) pass_all(columns, input, false);
    for (uint32_t key = 0; key < aggregate->keys.count && !passes_rows; key++) {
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
    bool is_prompt = reports_each_tick(aggregate->reporting);
    plan->is_changelog =
        is_prompt && !aggregate->options.omits_old_rows && (!passes_rows || input->is_changelog);
    plan->is_delayed |= !is_prompt;
}

static void derive_reorder(Plan *plan, Columns *columns) {
    pass_all(columns, plan_input(plan), false);
    columns->times[plan->reorder.column] = plan_input(plan)->times[plan->reorder.column];
    columns->times[plan->reorder.column].is_ordered = true;
    bool counts_units = plan->reorder.clock_scale == 1 &&
                        type_is_integer(plan_type(plan_input(plan), plan->reorder.column));
    if (plan->reorder.clock_scale) plan->clock = (Clock){LANE_EVENT_CLOCK, counts_units};
    plan->is_delayed = true;
}

static void derive_sort(Plan *plan, Columns *columns) {
    const SortKey *first = &plan->sort.order.keys[0];
    pass_all(columns, plan_input(plan), false);
    columns->times[first->column].is_ordered = !first->descending && first->nulls_first;
    plan->is_delayed = true;
}

/* Passes a side on. Of its times, only the bounds of the windows that `closer` closes are kept. */
static void pass_window_bounds(Columns *columns, const Plan *input, uint32_t closer, Lane lane) {
    for (uint32_t column = 0; column < input->schema.count; column++) {
        TimeRole role = input->times[column];
        pass_column(columns, input, column, role.closes && role.lane == input->times[closer].lane);
        TimeRole *passed = &columns->times[columns->count - 1];
        if (passed->lane) passed->lane = lane;
        passed->is_ordered = false;
    }
}

static void derive_top_n(Plan *plan, Columns *columns) {
    const TopNPlan *top = &plan->top_n;
    const Plan *input = plan_input(plan);
    if (top->reporting == REPORT_ON_CLOSE)
        pass_window_bounds(columns, input, top->time_column, input->times[top->time_column].lane);
    else
        pass_all(columns, input, false);
    if (top->adds_rank) add_column(columns, "rank", type_of(TYPE_BIGINT), (TimeRole){0});
    plan->is_changelog = top->reporting == REPORT_CHANGES;
    plan->is_delayed = true;
}

static void derive_over(Plan *plan, Columns *columns) {
    const OverPlan *over = &plan->over;
    pass_all(columns, plan_input(plan), over->order.count == 0 && !over->is_range);
    if (over->order.count == 1 && !over->order.keys[0].descending) {
        uint32_t column = over->order.keys[0].column;
        TimeRole role = plan_input(plan)->times[column];
        if (role.is_event_time) columns->times[column] = role;
        columns->times[column].is_ordered = role.is_event_time || over->order.keys[0].nulls_first;
    }
    for (uint32_t call = 0; call < over->call_count; call++)
        add_column(columns, over->calls[call].label, over->calls[call].type, (TimeRole){0});
    plan->is_delayed = true;
}

static void derive_probe(Plan *plan, Columns *columns) {
    const Plan *left = plan->inputs[LEFT];
    pass_all(columns, left, !plan->join.preserves[RIGHT]);
    if (plan->join.matching == MATCH_EXISTS)
        add_column(columns, "exists", type_of(TYPE_BOOLEAN), (TimeRole){0});
    else
        pass_all(columns, plan->inputs[RIGHT], false);
    plan->is_finite = left->is_finite;
    plan->is_changelog = left->is_changelog;
    plan->is_delayed = left->is_delayed || plan->join.preserves[RIGHT];
}

/* A join that holds rows gives each time that survives it the lane of its side. */
static void derive_join_side(Plan *plan, Columns *columns, int side) {
    const JoinPlan *join = &plan->join;
    const Plan *input = plan->inputs[side];
    uint32_t first = columns->count;
    if (join->method == JOIN_WINDOW && !join->preserves[!side]) {
        pass_window_bounds(columns, input, join->time_columns[side], join_lane(LEFT));
        return;
    }
    pass_all(columns, input, false);
    bool keeps_time =
        join->method == JOIN_INTERVAL || (join->method == JOIN_TEMPORAL && side == LEFT);
    if (!keeps_time || !join->has_times || !input->times[join->time_columns[side]].lane) return;
    TimeRole *time = &columns->times[first + join->time_columns[side]];
    *time = input->times[join->time_columns[side]];
    time->lane = join_lane(side);
    time->is_ordered = false;
}

static void derive_join(Plan *plan, Columns *columns) {
    const JoinPlan *join = &plan->join;
    if (join->method == JOIN_PROBE) {
        derive_probe(plan, columns);
        return;
    }
    for (int side = LEFT; side < SIDE_COUNT; side++)
        derive_join_side(plan, columns, side);
    plan->is_changelog |=
        join->method == JOIN_CHANGELOG && (join->preserves[LEFT] || join->preserves[RIGHT]);
    plan->is_delayed = true;
}

void derive_columns(Plan *plan, Columns *columns) {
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
    case PLAN_SORT: derive_sort(plan, columns); break;
    case PLAN_TOP_N: derive_top_n(plan, columns); break;
    case PLAN_OVER: derive_over(plan, columns); break;
    case PLAN_JOIN: derive_join(plan, columns); break;
    case PLAN_UNNEST:
        pass_all(columns, plan_input(plan), true);
        add_column(columns, "element", type_of(TYPE_VARCHAR), (TimeRole){0});
        break;
    case PLAN_EMIT:
        pass_all(columns, plan_input(plan), false);
        plan->is_changelog = false;
        break;
    default: node_rules(plan)->derive(plan, columns);
    }
}
