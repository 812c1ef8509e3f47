#include "language/dialect.h"

#include "language/sql/lower_command.h"

Status translation_declare(Translation *translation, RelationKind kind, const Name *name,
                           Schema schema, ColumnList key, Relation **out) {
    Planner *planner = translation->planner;
    TRY(declare_relation(planner, kind, name, out));
    Relation *relation = *out;
    Field *fields = arena_copy(relation->arena, schema.fields, schema.count, sizeof *fields);
    if (!fields) return fail_memory(planner->error);
    for (uint32_t column = 0; column < schema.count; column++) {
        if (schema_find((Schema){fields, column}, fields[column].name) >= 0)
            return fail_at(planner->error, name->span, STATUS_DUPLICATE,
                           "\"%s\" has two columns named \"%s\"", name->text, fields[column].name);
        fields[column].name = arena_string(relation->arena, bytes_of(fields[column].name));
        if (!fields[column].name) return fail_memory(planner->error);
    }
    relation->schema = (Schema){fields, schema.count};
    if (kind != RELATION_TABLE) return STATUS_OK;

    relation->table.key_count = key.count;
    if (key.count == 0) TRY(first_columns(planner, schema.count, &key));
    relation->table.key_columns =
        arena_copy(relation->arena, key.columns, key.count, sizeof(uint32_t));
    return relation->table.key_columns ? STATUS_OK : fail_memory(planner->error);
}

Status translation_insert(Translation *translation, const Name *target, const Plan *plan,
                          Command *out) {
    Planner *planner = translation->planner;
    out->kind = COMMAND_WRITE;
    out->plan = plan;
    out->creates_relation = !catalog_find(planner->catalog, target->text);
    if (out->creates_relation)
        return translation_declare(translation, RELATION_STREAM, target, plan->schema,
                                   (ColumnList){0}, &out->relation);
    TRY(find_target(planner, target, &out->relation));
    NameList names = {arena_allocate(planner->arena, plan->schema.count, sizeof(Name)),
                      plan->schema.count};
    if (!names.items) return fail_memory(planner->error);
    for (uint32_t column = 0; column < names.count; column++)
        names.items[column] = (Name){plan_name(plan, column), target->span};
    return error_locate(planner->error, target->span,
                        convert_to_target(planner, out->relation, names, &out->plan));
}
