#include "plan/explain.h"

#include <inttypes.h>

#include "plan/event_time.h"
#include "plan/listing.h"
#include "value/print.h"

static void describe_duration(Type time_type, int64_t length, Buffer *out) {
    Value value = value_integer(length);
    print_literal(type_of(type_is_integer(time_type) ? TYPE_BIGINT : TYPE_INTERVAL), &value, out);
}

static void separate(uint32_t index, Buffer *out) { buffer_append_string(out, index ? ", " : " "); }

static void describe_columns(const Plan *plan, const char *before, ColumnList columns,
                             Buffer *out) {
    if (columns.count > 0) buffer_append_string(out, before);
    for (uint32_t index = 0; index < columns.count; index++) {
        separate(index, out);
        buffer_append_string(out, plan_name(plan, columns.columns[index]));
    }
}

static void describe_scan(const Plan *plan, Buffer *out) {
    const Relation *relation = plan->scan.relation;
    buffer_format(out, "scan %s", relation->name);
    if (plan->schema.count > 0) buffer_append_char(out, ':');
    for (uint32_t column = 0; column < plan->schema.count; column++) {
        separate(column, out);
        buffer_append_string(out, plan_name(plan, column));
    }
}

static void describe_project(const ProjectPlan *project, Buffer *out) {
    buffer_append_string(out, "project");
    for (uint32_t index = 0; index < project->count; index++) {
        separate(index, out);
        size_t start = out->length;
        expr_print(project->values[index], out);
        bool is_own_name =
            !out->failed && strcmp(buffer_string(out) + start, project->names[index]) == 0;
        if (!is_own_name) buffer_format(out, " AS %s", project->names[index]);
    }
}

static void describe_watermark(const Plan *plan, Buffer *out) {
    const WatermarkPlan *watermark = &plan->watermark;
    Type type = plan_type(plan, watermark->column);
    buffer_format(out, "watermark %s - ", plan_name(plan, watermark->column));
    describe_duration(type, watermark->lag, out);
    if (watermark->drops_late) buffer_append_string(out, ", dropping late events");
    if (plan->time_options.idle_timeout_us) {
        buffer_append_string(out, ", idle after ");
        describe_duration(type, plan->time_options.idle_timeout_us, out);
    }
    if (plan->time_options.max_jump_us) {
        buffer_append_string(out, ", jumping at most ");
        describe_duration(type, plan->time_options.max_jump_us, out);
    }
}

static void describe_shape(const Plan *input, uint32_t column, const WindowShape *shape,
                           Buffer *out) {
    Type type = plan_type(input, column);
    buffer_format(out, " %s(%s, ", window_kind_name(shape->kind), plan_name(input, column));
    if (shape->kind == WINDOW_HOP || shape->kind == WINDOW_CUMULATE) {
        describe_duration(type, shape->step, out);
        buffer_append_string(out, ", ");
    }
    describe_duration(type, shape->size, out);
    if (shape->offset) {
        buffer_append_string(out, ", ");
        describe_duration(type, shape->offset, out);
    }
    buffer_append_char(out, ')');
}

static void describe_aggregate(const Plan *plan, Buffer *out) {
    static const char *const names[] = {
        [REPORT_CHANGES] = "changelog aggregate",
        [REPORT_AT_END] = "final aggregate",
        [REPORT_ON_CLOSE] = "window aggregate",
        [REPORT_BY_WINDOW] = "window aggregate",
    };
    const AggregatePlan *aggregate = &plan->aggregate;
    buffer_append_string(out, names[aggregate->reporting]);
    if (aggregate->reporting == REPORT_BY_WINDOW)
        describe_shape(plan_input(plan), aggregate->time_column, &aggregate->shape, out);
    describe_columns(plan_input(plan), " by", aggregate->keys, out);
    if (aggregate->call_count > 0) buffer_append_char(out, ':');
    for (uint32_t index = 0; index < aggregate->call_count; index++) {
        separate(index, out);
        buffer_append_string(out, aggregate->calls[index].label);
    }
}

static void describe_range(RowRange range, Buffer *out) {
    if (range.count != ALL_ROWS) buffer_format(out, " %" PRIu64, range.count);
    if (range.offset > 0) buffer_format(out, " offset %" PRIu64, range.offset);
}

static void describe_sort(const Plan *plan, Buffer *out) {
    bool has_range = plan->sort.range.count != ALL_ROWS;
    buffer_append_string(out, plan->kind == PLAN_TOP_N ? "top" : "sort");
    if (plan->kind == PLAN_SORT && has_range) buffer_append_string(out, " first");
    describe_range(plan->sort.range, out);
    buffer_append_string(out, " by");
    for (uint32_t index = 0; index < plan->sort.order.count; index++) {
        const SortKey *key = &plan->sort.order.keys[index];
        separate(index, out);
        buffer_format(out, "%s%s", plan_name(plan, key->column), key->descending ? " DESC" : "");
    }
}

void describe_operator(const Plan *plan, Buffer *out) {
    switch (plan->kind) {
    case PLAN_SCAN: describe_scan(plan, out); break;
    case PLAN_PROJECT: describe_project(&plan->project, out); break;
    case PLAN_UNION: buffer_append_string(out, "union all"); break;
    case PLAN_WATERMARK: describe_watermark(plan, out); break;
    case PLAN_REORDER:
        buffer_format(out, "reorder by %s", plan_name(plan, plan->reorder_column));
        break;
    case PLAN_AGGREGATE: describe_aggregate(plan, out); break;
    case PLAN_DISTINCT: describe_columns(plan, "distinct", plan->distinct_columns, out); break;
    case PLAN_SORT:
    case PLAN_TOP_N: describe_sort(plan, out); break;
    case PLAN_EMIT:
        buffer_append_string(out, plan->emits_deletes ? "emit deletes" : "emit inserts");
        break;
    case PLAN_FILTER:
        buffer_append_string(out, "filter ");
        expr_print(plan->condition, out);
        break;
    case PLAN_WINDOW:
        buffer_append_string(out, "window");
        describe_shape(plan_input(plan), plan->window.time_column, &plan->window.shape, out);
        describe_columns(plan_input(plan), " by", plan->window.partition, out);
        break;
    case PLAN_LIMIT:
        buffer_append_string(out, "limit");
        describe_range(plan->limit, out);
        break;
    }
}

/* State that only the end of the input frees. */
static void describe_kept(const Plan *plan, const char *what, Buffer *out) {
    if (plan->is_finite)
        buffer_format(out, "%s, until the input ends", what);
    else
        buffer_format(out, "unbounded: %s; nothing bounds it", what);
}

/* State that the watermark of the input's `column` frees. */
static void describe_timed(const Plan *plan, uint32_t column, const char *what, const char *until,
                           Buffer *out) {
    const Plan *input = plan_input(plan);
    TimeRole role = input->times[column];
    if (role.lane == LANE_NONE) {
        describe_kept(plan, what, out);
        buffer_format(out, ", since %s has no watermark", plan_name(input, column));
        return;
    }
    buffer_format(out, "%s, until the %s reaches %s", what,
                  role.lane == LANE_CLOCK ? "clock" : "watermark", until);
}

static void describe_aggregate_state(const Plan *plan, Buffer *out) {
    const AggregatePlan *aggregate = &plan->aggregate;
    const AggregateCall *growing = NULL;
    for (uint32_t index = 0; index < aggregate->call_count && !growing; index++)
        if (aggregate_call_grows(&aggregate->calls[index], plan_input(plan)->is_changelog))
            growing = &aggregate->calls[index];

    bool is_session =
        aggregate->reporting == REPORT_BY_WINDOW && aggregate->shape.kind == WINDOW_SESSION;
    if (is_session)
        describe_timed(plan, aggregate->time_column, "one group for each open session", "its end",
                       out);
    else if (aggregate->reporting == REPORT_BY_WINDOW || aggregate->reporting == REPORT_ON_CLOSE)
        describe_timed(plan, aggregate->time_column, "one group for each key in each open window",
                       "the window's end", out);
    else if (aggregate->keys.count > 0)
        describe_kept(plan, "one group for each key", out);
    else if (growing)
        describe_kept(plan, "one group", out);
    else
        buffer_append_string(out, "one group");
    if (growing) buffer_format(out, "; %s grows with a group's rows", growing->label);
}

static void describe_sort_state(const Plan *plan, Buffer *out) {
    if (plan->sort.range.count == ALL_ROWS)
        describe_kept(plan, "every row", out);
    else if (plan_input(plan)->is_changelog)
        describe_kept(plan, "every row that has not been retracted", out);
    else
        buffer_format(out, "the best %" PRIu64 " rows", range_end(plan->sort.range));
}

void describe_state(const Plan *plan, Buffer *out) {
    if (plan->kind == PLAN_AGGREGATE)
        describe_aggregate_state(plan, out);
    else if (plan->kind == PLAN_SORT || plan->kind == PLAN_TOP_N)
        describe_sort_state(plan, out);
    else if (plan->kind == PLAN_DISTINCT)
        describe_kept(plan, "each distinct row", out);
    else if (plan->kind == PLAN_REORDER)
        describe_timed(plan, plan->reorder_column, "each row", "its time", out);
    else if (plan->kind == PLAN_WINDOW && plan->window.shape.kind == WINDOW_SESSION)
        describe_timed(plan, plan->window.time_column, "the rows of each open session", "its end",
                       out);
    else
        buffer_append_string(out, "none");
}

/* The column by which a node would free its state if it had a watermark, or NULL. */
static const char *unwatermarked_time(const Plan *plan) {
    uint32_t column;
    if (plan->kind == PLAN_WINDOW)
        column = plan->window.time_column;
    else if (plan->kind == PLAN_AGGREGATE && plan->aggregate.reporting == REPORT_BY_WINDOW)
        column = plan->aggregate.time_column;
    else
        return NULL;
    const Plan *input = plan_input(plan);
    return input->times[column].lane == LANE_NONE ? plan_name(input, column) : NULL;
}

void describe_remedy(const Plan *plan, Buffer *out) {
    const char *time = unwatermarked_time(plan);
    if (time)
        buffer_format(
            out,
            "So that windows can close before the input ends, add WATERMARK FOR %s AS %s - "
            "INTERVAL '5' SECOND to the mapping's columns. Or raise",
            time, time);
    else
        buffer_append_string(
            out,
            "EXPLAIN shows what bounds each operator's state. Bound it with a window, or raise");
    buffer_append_string(out, " the memory limit.");
}

static Status add_text(Listing *listing, Buffer *text) {
    TRY(buffer_status(text, listing->planner->error));
    TRY(listing_add(listing, value_text(buffer_bytes(text))));
    buffer_clear(text);
    return STATUS_OK;
}

static Status list_nodes(Listing *listing, const Plan *plan, int depth, Buffer *text) {
    buffer_format(text, "%*s", 2 * depth, "");
    describe_operator(plan, text);
    TRY(add_text(listing, text));
    describe_state(plan, text);
    TRY(add_text(listing, text));
    for (uint32_t index = 0; index < plan->input_count; index++)
        TRY(list_nodes(listing, plan->inputs[index], depth + 1, text));
    return STATUS_OK;
}

Status plan_explain(Planner *planner, const Plan *plan, const Plan **out) {
    static const Field fields[] = {{"operator", {.kind = TYPE_VARCHAR}},
                                   {"state", {.kind = TYPE_VARCHAR}}};
    Listing listing = {planner, .schema = {fields, LENGTH(fields)}};
    Buffer text = buffer_in(planner->arena->memory);
    Status status = list_nodes(&listing, plan, 0, &text);
    buffer_release(&text);
    TRY(status);
    return listing_finish(&listing, out);
}
