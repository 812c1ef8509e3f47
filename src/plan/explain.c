#include "plan/explain.h"

#include <inttypes.h>

#include "plan/event_time.h"
#include "plan/listing.h"
#include "plan/node_rules.h"
#include "value/print.h"

void describe_duration(Type time_type, int64_t length, Buffer *out) {
    Value value = value_integer(length);
    print_literal(type_of(type_is_integer(time_type) ? TYPE_BIGINT : TYPE_INTERVAL), &value, out);
}

void describe_clock_duration(const Plan *plan, int64_t length, Buffer *out) {
    describe_duration(type_of(plan->clock.is_integer ? TYPE_BIGINT : TYPE_TIMESTAMP), length, out);
}

static void separate(uint32_t index, Buffer *out) { buffer_append_string(out, index ? ", " : " "); }

void describe_columns(const Plan *plan, const char *before, ColumnList columns, Buffer *out) {
    if (columns.count > 0) buffer_append_string(out, before);
    for (uint32_t index = 0; index < columns.count; index++) {
        separate(index, out);
        buffer_append_string(out, plan_name(plan, columns.columns[index]));
    }
}

static void describe_scan(const Plan *plan, Buffer *out) {
    const Relation *relation = plan->scan.relation;
    buffer_format(out, "scan %s%s", relation->name,
                  plan->scan.skips_first_rows ? " for its changes"
                  : plan->scan.is_live        ? " and its changes"
                                              : "");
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
        [REPORT_CHANGES] = "changelog aggregate", [REPORT_TOUCHED] = "touched-groups aggregate",
        [REPORT_TOTALS] = "row-totals aggregate", [REPORT_RUNNING] = "running aggregate",
        [REPORT_AT_END] = "final aggregate",      [REPORT_ON_CLOSE] = "window aggregate",
        [REPORT_BY_WINDOW] = "window aggregate",
    };
    const AggregatePlan *aggregate = &plan->aggregate;
    buffer_append_string(out, names[aggregate->reporting]);
    if (aggregate->reporting == REPORT_BY_WINDOW)
        describe_shape(plan_input(plan), aggregate->time_column, &aggregate->shape, out);
    describe_columns(plan_input(plan), " by", aggregate->keys, out);
    if (aggregate->options.keeps_groups) buffer_append_string(out, ", keeping empty groups");
    if (aggregate->options.restarts_each_tick) buffer_append_string(out, ", afresh in each tick");
    if (aggregate->call_count > 0) buffer_append_char(out, ':');
    for (uint32_t index = 0; index < aggregate->call_count; index++) {
        separate(index, out);
        buffer_append_string(out, aggregate->calls[index].label);
    }
}

void describe_range(RowRange range, Buffer *out) {
    if (range.count != ALL_ROWS) buffer_format(out, " %" PRIu64, range.count);
    if (range.offset > 0) buffer_format(out, " offset %" PRIu64, range.offset);
}

void describe_order(const Plan *input, const char *before, SortOrder order, Buffer *out) {
    if (order.count > 0) buffer_append_string(out, before);
    for (uint32_t index = 0; index < order.count; index++) {
        const SortKey *key = &order.keys[index];
        separate(index, out);
        buffer_format(out, "%s%s", plan_name(input, key->column), key->descending ? " DESC" : "");
    }
}

static void describe_sort(const Plan *plan, Buffer *out) {
    buffer_append_string(out, plan->sort.range.count == ALL_ROWS ? "sort" : "sort first");
    describe_range(plan->sort.range, out);
    describe_order(plan, " by", plan->sort.order, out);
}

static void describe_top_n(const Plan *plan, Buffer *out) {
    static const char *const kinds[] = {
        [REPORT_CHANGES] = "top", [REPORT_AT_END] = "final top", [REPORT_ON_CLOSE] = "window top"};
    static const char *const ties[] = {
        [RANK_ROW_NUMBER] = "", [RANK_WITH_GAPS] = " with ties", [RANK_DENSE] = " dense ranks"};
    const TopNPlan *top = &plan->top_n;
    buffer_append_string(out, kinds[top->reporting]);
    describe_range(top->range, out);
    buffer_append_string(out, ties[top->ranking]);
    describe_order(plan, " by", top->order, out);
    describe_columns(plan, " for each", top->partition, out);
}

static void describe_over(const Plan *plan, Buffer *out) {
    const OverPlan *over = &plan->over;
    buffer_append_string(out, "over");
    describe_columns(plan, " each", over->partition, out);
    describe_order(plan, " by", over->order, out);
    if (over->preceding != UNBOUNDED) {
        bool is_length = over->is_range && over->preceding != 0;
        buffer_append_string(out, over->is_range ? ", range " : ", rows ");
        describe_duration(is_length ? plan_type(plan, over->order.keys[0].column)
                                    : type_of(TYPE_BIGINT),
                          over->preceding, out);
    }
    buffer_append_char(out, ':');
    for (uint32_t index = 0; index < over->call_count; index++) {
        separate(index, out);
        buffer_append_string(out, over->calls[index].label);
    }
}

static void describe_join_times(const Plan *plan, Buffer *out) {
    const JoinPlan *join = &plan->join;
    const char *left = plan_name(plan->inputs[LEFT], join->time_columns[LEFT]);
    const char *right = plan_name(plan->inputs[RIGHT], join->time_columns[RIGHT]);
    if (join->method == JOIN_TEMPORAL) buffer_format(out, ", as of %s", left);
    if (join->method != JOIN_INTERVAL) return;
    Type type = plan_type(plan, join->time_columns[LEFT]);
    buffer_format(out, ", right %s - left %s from ", right, left);
    describe_duration(type, join->least_gap, out);
    buffer_append_string(out, " to ");
    describe_duration(type, join->greatest_gap, out);
}

static void describe_join(const Plan *plan, Buffer *out) {
    static const char *const methods[] = {"probe",    "interval",  "window",
                                          "temporal", "changelog", "mutual probe"};
    static const char *const types[2][2] = {{"inner", "right"}, {"left", "full"}};
    static const char *const matchings[] = {[MATCH_ONE] = "scalar", [MATCH_EXISTS] = "exists"};
    const JoinPlan *join = &plan->join;
    buffer_format(out, "%s %s join",
                  join->matching ? matchings[join->matching]
                                 : types[join->preserves[LEFT]][join->preserves[RIGHT]],
                  join->method == JOIN_INTERVAL && !join->has_times ? "final"
                                                                    : methods[join->method]);
    for (uint32_t key = 0; key < join->keys[LEFT].count; key++)
        buffer_format(out, "%s %s = %s", key ? "," : " on",
                      plan_name(plan->inputs[LEFT], join->keys[LEFT].columns[key]),
                      plan_name(plan->inputs[RIGHT], join->keys[RIGHT].columns[key]));
    if (join->has_times) describe_join_times(plan, out);
    if (!join->condition) return;
    buffer_append_string(out, ", where ");
    expr_print(join->condition, out);
}

void describe_operator(const Plan *plan, Buffer *out) {
    switch (plan->kind) {
    case PLAN_SCAN: describe_scan(plan, out); break;
    case PLAN_PROJECT: describe_project(&plan->project, out); break;
    case PLAN_UNION: buffer_append_string(out, "union all"); break;
    case PLAN_WATERMARK: describe_watermark(plan, out); break;
    case PLAN_REORDER:
        buffer_format(out, "reorder by %s", plan_name(plan, plan->reorder.column));
        if (plan->reorder.clock_scale) buffer_append_string(out, ", which drives the clock");
        break;
    case PLAN_AGGREGATE: describe_aggregate(plan, out); break;
    case PLAN_DISTINCT: describe_columns(plan, "distinct", plan->distinct_columns, out); break;
    case PLAN_SORT: describe_sort(plan, out); break;
    case PLAN_TOP_N: describe_top_n(plan, out); break;
    case PLAN_OVER: describe_over(plan, out); break;
    case PLAN_JOIN: describe_join(plan, out); break;
    case PLAN_UNNEST: buffer_format(out, "unnest %s", plan_name(plan, plan->unnest.column)); break;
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
    default: node_rules(plan)->describe(plan, out);
    }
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
