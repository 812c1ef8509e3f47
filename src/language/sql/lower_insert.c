/* INSERT and SINK: a query whose columns are converted to those of its target. */
#include "language/sql/lower.h"

/* For each column of the target, which of the given values goes there, or -1. */
typedef struct {
    int *sources;
    uint32_t value_count;
} Placement;

static Status fail_unknown_column(const Relation *target, const Name *name, Error *error) {
    Status status = fail_at(error, name->span, STATUS_UNDEFINED_COLUMN,
                            "column \"%s\" does not exist in %s \"%s\"", name->text,
                            relation_kind_name(target->kind), target->name);
    Suggestion suggestion = suggestion_for(name->text);
    for (uint32_t column = 0; column < target->schema.count; column++)
        suggestion_offer(&suggestion, target->schema.fields[column].name);
    return suggestion_hint(&suggestion, error, status);
}

static Status place_columns(Planner *planner, const Relation *target, NameList listed,
                            Placement *out) {
    uint32_t width = target->schema.count;
    *out = (Placement){arena_allocate(planner->arena, width, sizeof(int)),
                       listed.count ? listed.count : width};
    if (!out->sources) return fail_memory(planner->error);
    for (uint32_t column = 0; column < width; column++)
        out->sources[column] = listed.count ? -1 : (int)column;
    for (uint32_t index = 0; index < listed.count; index++) {
        const Name *name = &listed.items[index];
        int column = schema_find(target->schema, name->text);
        if (column < 0) return fail_unknown_column(target, name, planner->error);
        if (out->sources[column] >= 0)
            return fail_at(planner->error, name->span, STATUS_DUPLICATE,
                           "column \"%s\" is listed twice", name->text);
        out->sources[column] = (int)index;
    }
    return STATUS_OK;
}

static Status check_count(const Placement *placement, uint32_t given, Span span, Error *error) {
    if (given == placement->value_count) return STATUS_OK;
    return fail_at(error, span, STATUS_SYNTAX, "INSERT has %u value%s for %u column%s", given,
                   given == 1 ? "" : "s", placement->value_count,
                   placement->value_count == 1 ? "" : "s");
}

/* `value` is NULL for a column that was left out. */
static Status convert(Planner *planner, const Expr *value, const Field *column, const Expr **out) {
    if (!value) return expr_constant(&planner->exprs, column->type, value_null(), out);
    *out = value;
    if (type_equal(value->type, column->type)) return STATUS_OK;
    bool reads_text = type_is_text(value->type) && column->type.kind >= TYPE_VARCHAR;
    Status status = expr_cast(&planner->exprs, value, column->type,
                              reads_text ? CAST_EXPLICIT : CAST_ASSIGN, out);
    if (status != STATUS_OK) error_prefix(planner->error, "column \"%s\": ", column->name);
    return status;
}

/* Each cell is converted by itself, so that a string in any row can stand for a time. */
static Status lower_inserted_values(Planner *planner, const SqlQuery *query, const Relation *target,
                                    const Placement *placement, const Plan **out) {
    for (uint32_t row = 0; row < query->row_count; row++)
        TRY(check_count(placement, query->rows[row].values.count, query->rows[row].span,
                        planner->error));
    const Expr **given;
    TRY(lower_cells(planner, query, &given));
    Schema schema = target->schema;
    const Expr **cell =
        arena_allocate(planner->arena, query->row_count, schema.count * sizeof(Expr *));
    if (!cell) return fail_memory(planner->error);
    ValueList list = {cell, schema.count, query->row_count};
    for (uint32_t row = 0; row < query->row_count; row++, given += placement->value_count) {
        for (uint32_t column = 0; column < schema.count; column++) {
            int source = placement->sources[column];
            Status status =
                convert(planner, source < 0 ? NULL : given[source], &schema.fields[column], cell++);
            Span span = source < 0 ? query->span : query->rows[row].values.items[source]->span;
            TRY(error_locate(planner->error, span, status));
        }
    }
    return plan_values(planner, schema, list, out);
}

static Status lower_inserted_query(Planner *planner, const SqlQuery *query, const Relation *target,
                                   const Placement *placement, const Plan **out) {
    const Plan *plan;
    const Expr **given;
    TRY(lower_output(planner, query, &plan));
    TRY(check_count(placement, plan->schema.count, query->span, planner->error));
    TRY(require_events(planner, plan, "INSERT into a stream or a file"));
    TRY(plan_columns(planner, plan, 0, &given));
    Schema schema = target->schema;
    const Expr **values = arena_allocate(planner->arena, schema.count, sizeof(Expr *));
    const char **names = arena_allocate(planner->arena, schema.count, sizeof(char *));
    if (!values || !names) return fail_memory(planner->error);
    for (uint32_t column = 0; column < schema.count; column++) {
        int source = placement->sources[column];
        const Expr *value = source < 0 ? NULL : given[source];
        /* A literal that was selected converts as one that was listed. */
        if (value && plan->kind == PLAN_PROJECT &&
            plan->project.values[source]->kind == EXPR_CONSTANT)
            value = plan->project.values[source];
        TRY(convert(planner, value, &schema.fields[column], &values[column]));
        names[column] = schema.fields[column].name;
    }
    return plan_project(planner, plan, values, names, schema.count, out);
}

static bool is_plain_values(const SqlQuery *query) {
    return query->kind == SQL_QUERY_VALUES && query->order.count == 0 && !query->has_limit &&
           query->offset == 0 && query->emit == SQL_EMIT_UNSTATED;
}

Status lower_insert(Planner *planner, const SqlInsert *insert, Command *out) {
    Error *error = planner->error;
    const Name *name = &insert->target;
    Relation *target;
    TRY(error_locate(error, name->span,
                     catalog_require(planner->catalog, name->text, &target, error)));
    if (target->kind == RELATION_VIEW || is_system_name(target->name))
        return fail_at(error, name->span, STATUS_INVALID, "cannot write to %s \"%s\"",
                       relation_kind_name(target->kind), target->name);
    TRY(relation_pin(target, planner->arena, error));

    Placement placement;
    TRY(place_columns(planner, target, insert->columns, &placement));
    out->kind = COMMAND_INSERT;
    out->relation = target;
    if (is_plain_values(insert->query))
        return lower_inserted_values(planner, insert->query, target, &placement, &out->plan);
    return lower_inserted_query(planner, insert->query, target, &placement, &out->plan);
}
