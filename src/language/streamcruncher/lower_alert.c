/* ALERT: the union of its sources' changes, in one layout, under a correlate node.
 *
 *   | key | number of the source | each column of the alert, or NULL if it is another source's | */
#include "language/streamcruncher/lower.h"

enum { KEY_COLUMN, SOURCE_COLUMN, FIRST_ALERT_COLUMN };

static const Scope *window_of(const RqlLowering *self, const RqlQuery *query, uint32_t source) {
    return &self->windows[query->sources[source].chain];
}

static Status find_value(Planner *planner, const Scope *window, const Name *name,
                         const Expr **out) {
    uint32_t column;
    TRY(rql_find_column(window, name, &column, planner->error));
    return plan_column(planner, window->plan, column, out);
}

/* Each of the alert's columns, over its own source. */
typedef struct {
    CorrelatedColumn *outputs;
    const Expr **values;
    const char **names;
    uint32_t width;
} Layout;

static Status lay_out(const RqlLowering *self, const RqlQuery *query, Layout *out) {
    Planner *planner = self->planner;
    uint32_t count = query->alert->column_count;
    uint32_t width = FIRST_ALERT_COLUMN + count;
    *out = (Layout){arena_allocate(planner->arena, count, sizeof(CorrelatedColumn)),
                    arena_zeroed(planner->arena, width, sizeof(Expr *)),
                    arena_allocate(planner->arena, width, sizeof(char *)), width};
    if (!out->outputs || !out->values || !out->names) return fail_memory(planner->error);
    out->names[KEY_COLUMN] = query->sources[0].name.text;
    out->names[SOURCE_COLUMN] = "source";
    for (uint32_t index = 0; index < count; index++) {
        const RqlAlertColumn *column = &query->alert->columns[index];
        int source = rql_find_source(query, column->source.text);
        if (source < 0)
            return fail_at(planner->error, column->source.span, STATUS_UNDEFINED_OBJECT,
                           "\"%s\" is not a source of this alert", column->source.text);
        uint32_t place = FIRST_ALERT_COLUMN + index;
        out->outputs[index] = (CorrelatedColumn){(uint32_t)source, place};
        out->names[place] = column->alias.text;
        TRY(find_value(planner, window_of(self, query, (uint32_t)source), &column->column,
                       &out->values[place]));
    }
    return STATUS_OK;
}

static Status widen(const RqlLowering *self, const RqlQuery *query, const Layout *layout,
                    uint32_t source, const Plan **out) {
    Planner *planner = self->planner;
    const Scope *window = window_of(self, query, source);
    const Expr **values = arena_copy(planner->arena, layout->values, layout->width, sizeof(Expr *));
    if (!values) return fail_memory(planner->error);
    TRY(find_value(planner, window, &query->sources[source].name, &values[KEY_COLUMN]));
    TRY(expr_constant(&planner->exprs, type_of(TYPE_BIGINT), value_integer(source),
                      &values[SOURCE_COLUMN]));
    for (uint32_t column = FIRST_ALERT_COLUMN; column < layout->width; column++)
        if (layout->outputs[column - FIRST_ALERT_COLUMN].source != source)
            TRY(expr_constant(&planner->exprs, values[column]->type, value_null(),
                              &values[column]));
    return plan_project(planner, window->plan, values, layout->names, layout->width, out);
}

Status rql_lower_alert(RqlLowering *self, const RqlQuery *query, Scope *out) {
    Planner *planner = self->planner;
    const Plan *inputs[MAX_CORRELATED];
    Layout layout;
    TRY(lay_out(self, query, &layout));
    for (uint32_t source = 0; source < query->source_count; source++) {
        TRY(widen(self, query, &layout, source, &inputs[source]));
        Type first = plan_type(inputs[0], KEY_COLUMN);
        Type own = plan_type(inputs[source], KEY_COLUMN);
        if (own.kind != first.kind)
            return fail_at(
                planner->error, query->sources[source].name.span, STATUS_TYPE_MISMATCH,
                "the columns that an alert correlates on must have one type, not %s and %s",
                type_name(first).text, type_name(own).text);
    }
    const RqlAlert *alert = query->alert;
    CorrelatePlan settings = {KEY_COLUMN,         SOURCE_COLUMN,        query->source_count,
                              alert->patterns,    alert->pattern_count, layout.outputs,
                              alert->column_count};
    const Plan *plan;
    TRY(plan_union(planner, inputs, query->source_count, &plan));
    TRY(plan_correlate(planner, plan, settings, &plan));
    TRY(scope_of(planner, plan, out));
    out->description = "the ALERT list";
    return STATUS_OK;
}
