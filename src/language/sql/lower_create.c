/* CREATE, DROP and SHOW of mappings, streams and views. */
#include "language/sql/lower.h"
#include "plan/event_time.h"
#include "plan/listing.h"

static Status kind_of(SqlObject object, RelationKind *out, Error *error) {
    switch (object) {
    case SQL_OBJECT_MAPPING: *out = RELATION_FILE; return STATUS_OK;
    case SQL_OBJECT_STREAM: *out = RELATION_STREAM; return STATUS_OK;
    case SQL_OBJECT_VIEW: *out = RELATION_VIEW; return STATUS_OK;
    case SQL_OBJECT_TABLE: return fail(error, STATUS_UNSUPPORTED, "TABLE is not supported");
    case SQL_OBJECT_JOB: return fail(error, STATUS_UNSUPPORTED, "JOB is not supported");
    default: return fail(error, STATUS_UNSUPPORTED, "MATERIALIZED VIEW is not supported");
    }
}

static Status keep_string(Relation *relation, const char *text, const char **out, Error *error) {
    *out = arena_string(relation->arena, bytes_of(text));
    return *out ? STATUS_OK : fail_memory(error);
}

static Status declare_columns(const SqlStatement *statement, Relation *relation, Error *error) {
    uint32_t count = statement->column_count;
    Field *fields = arena_allocate(relation->arena, count, sizeof *fields);
    const char **externals = arena_allocate(relation->arena, count, sizeof(char *));
    if (!fields || !externals) return fail_memory(error);
    for (uint32_t index = 0; index < count; index++) {
        const SqlColumn *column = &statement->columns[index];
        fields[index].type = column->type;
        TRY(keep_string(relation, column->name.text, &fields[index].name, error));
        externals[index] = fields[index].name;
        if (column->external.text)
            TRY(keep_string(relation, column->external.text, &externals[index], error));
    }
    relation->schema = (Schema){fields, count};
    if (relation->kind == RELATION_FILE)
        relation->file.columns = (FileColumns){relation->schema, externals, false};
    return STATUS_OK;
}

static Status declare_watermark(Planner *planner, const SqlWatermark *watermark,
                                Relation *relation) {
    Error *error = planner->error;
    const Name *name = &watermark->column;
    if (!name->text) return STATUS_OK;
    int column = schema_find(relation->schema, name->text);
    if (column < 0)
        return fail_at(error, name->span, STATUS_UNDEFINED_COLUMN,
                       "column \"%s\" does not exist in %s \"%s\"", name->text,
                       relation_kind_name(relation->kind), relation->name);
    const Field *field = &relation->schema.fields[column];
    TRY(error_locate(error, name->span, require_time_type(field, error)));
    relation->has_watermark = true;
    relation->time_column = (uint32_t)column;
    if (!watermark->lag) return STATUS_OK;
    const Expr *lag;
    TRY(bind_constant(planner, watermark->lag, "the lag", &lag));
    return error_locate(error, watermark->lag->span, lag_for(field, lag, &relation->lag, error));
}

static Status set_options(const SqlStatement *statement, Relation *relation, Error *error) {
    for (uint32_t index = 0; index < statement->option_count; index++) {
        const SqlOption *option = &statement->options[index];
        Status status = relation_set_option(relation, option->key.text, option->value.text, error);
        TRY(error_locate(error,
                         status == STATUS_UNDEFINED_OBJECT ? option->key.span : option->value.span,
                         status));
    }
    return STATUS_OK;
}

static Status define_mapping(Planner *planner, const SqlStatement *statement, Relation *relation) {
    Error *error = planner->error;
    const Name *connector = &statement->connector;
    if (!name_equal(connector->text, "File")) {
        Status status = fail_at(error, connector->span, STATUS_UNSUPPORTED,
                                "connector %s is not supported", connector->text);
        error_hint(error, "This version has TYPE File.");
        return status;
    }
    FileOptions *options = &relation->file.options;
    TRY(set_options(statement, relation, error));
    const char *given_path = planner_take_input(planner, relation->name);
    if (given_path) TRY(keep_string(relation, given_path, &options->path, error));
    if (!options->path)
        return fail(error, STATUS_INVALID, "a File mapping needs the option 'path'");

    if (statement->column_count > 0) {
        TRY(declare_columns(statement, relation, error));
    } else if (options->ignores_missing) {
        return fail(error, STATUS_INVALID, "option 'ignoreFileNotFound' needs a column list");
    } else {
        TRY(file_infer_columns(planner->files, options, relation->arena, &relation->file.columns,
                               error));
        relation->schema = relation->file.columns.schema;
    }
    return declare_watermark(planner, &statement->watermark, relation);
}

static Status define_stream(Planner *planner, const SqlStatement *statement, Relation *relation) {
    TRY(set_options(statement, relation, planner->error));
    TRY(declare_columns(statement, relation, planner->error));
    return declare_watermark(planner, &statement->watermark, relation);
}

/* A view is checked by lowering it once. Only its text is kept, and its columns for completion. */
static Status define_view(Planner *planner, const SqlStatement *statement, Relation *relation) {
    Error *error = planner->error;
    Scope scope;
    TRY(lower_query((Lowering){.planner = planner}, statement->query, &scope));
    TRY(rename_columns(planner, &scope, statement->view_columns));

    NameList names = statement->view_columns;
    names.items = arena_copy(relation->arena, names.items, names.count, sizeof(Name));
    Field *fields = arena_allocate(relation->arena, scope.count, sizeof *fields);
    if (!names.items || !fields) return fail_memory(error);
    for (uint32_t index = 0; index < names.count; index++)
        TRY(keep_string(relation, names.items[index].text, &names.items[index].text, error));
    for (uint32_t column = 0; column < scope.count; column++) {
        fields[column].type = plan_type(scope.plan, column);
        TRY(keep_string(relation, scope.columns[column].name, &fields[column].name, error));
    }
    const char *text;
    TRY(keep_string(relation, statement->text.text, &text, error));
    relation->schema = (Schema){fields, scope.count};
    relation->view.query = bytes_of(text);
    relation->view.names = names;
    return STATUS_OK;
}

static Status require_own_name(const Name *name, Error *error) {
    if (!is_system_name(name->text)) return STATUS_OK;
    return fail_at(error, name->span, STATUS_INVALID,
                   "names that begin with \"sys.\" are the engine's own");
}

static Status check_name_is_free(Planner *planner, const SqlStatement *statement,
                                 RelationKind kind) {
    const Relation *existing = catalog_find(planner->catalog, statement->name.text);
    if (!existing || (statement->or_replace && existing->kind == kind)) return STATUS_OK;
    Status status =
        fail_at(planner->error, statement->name.span, STATUS_DUPLICATE, "%s \"%s\" already exists",
                relation_kind_name(existing->kind), existing->name);
    error_hint(planner->error, existing->kind == kind ? "Write CREATE OR REPLACE, or drop it first."
                                                      : "Drop it first.");
    return status;
}

Status lower_create(Planner *planner, const SqlStatement *statement, Command *out) {
    Error *error = planner->error;
    RelationKind kind = statement->kind == SQL_CREATE_MAPPING ? RELATION_FILE : RELATION_STREAM;
    if (statement->kind == SQL_CREATE_VIEW) TRY(kind_of(statement->object, &kind, error));
    TRY(require_own_name(&statement->name, error));
    out->kind = COMMAND_NOTHING;
    if (statement->if_not_exists && catalog_find(planner->catalog, statement->name.text))
        return STATUS_OK;
    TRY(check_name_is_free(planner, statement, kind));

    TRY(relation_new(planner->catalog->memory, kind, statement->name.text, &out->relation, error));
    Status status = relation_pin(out->relation, planner->arena, error);
    relation_release(out->relation);
    TRY(status);
    out->kind = COMMAND_CREATE;
    if (kind == RELATION_FILE) return define_mapping(planner, statement, out->relation);
    if (kind == RELATION_STREAM) return define_stream(planner, statement, out->relation);
    return define_view(planner, statement, out->relation);
}

Status find_relation_of_kind(Planner *planner, const Name *name, RelationKind kind,
                             Relation **out) {
    Error *error = planner->error;
    TRY(require_own_name(name, error));
    TRY(error_locate(error, name->span, catalog_require(planner->catalog, name->text, out, error)));
    if ((*out)->kind == kind) return STATUS_OK;
    return fail_at(error, name->span, STATUS_INVALID, "\"%s\" is a %s, not a %s", name->text,
                   relation_kind_name((*out)->kind), relation_kind_name(kind));
}

Status lower_drop(Planner *planner, const SqlStatement *statement, Command *out) {
    RelationKind kind;
    TRY(kind_of(statement->object, &kind, planner->error));
    out->kind = COMMAND_NOTHING;
    if (statement->if_exists && !catalog_find(planner->catalog, statement->name.text))
        return STATUS_OK;
    out->kind = COMMAND_DROP;
    return find_relation_of_kind(planner, &statement->name, kind, &out->relation);
}

Status lower_show(Planner *planner, const SqlStatement *statement, Command *out) {
    static const Field name_column = {"name", {.kind = TYPE_VARCHAR}};
    RelationKind kind;
    TRY(kind_of(statement->object, &kind, planner->error));
    Listing listing = {planner, .schema = {&name_column, 1}};
    for (size_t index = 0; index < planner->catalog->count; index++) {
        const Relation *relation = planner->catalog->relations[index];
        if (relation->kind == kind && !is_system_name(relation->name))
            TRY(listing_add_text(&listing, relation->name));
    }
    out->kind = COMMAND_QUERY;
    return listing_finish(&listing, &out->plan);
}
