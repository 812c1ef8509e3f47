/* Named windows: their creation, and the triggers that delete, update and merge. */
#include "language/esper/lower.h"
#include "language/sql/lower_command.h"
#include "plan/named_window.h"

Status epl_create_window(EplLowering *lowering, Command *out) {
    Translation *translation = lowering->translation;
    Planner *planner = translation->planner;
    const EplStatement *statement = lowering->statement;
    const EplSource *created = &statement->created;
    Schema columns = statement->columns;
    if (statement->model.name.text) {
        Name name = epl_source_name(lowering, &statement->model);
        EplRows model = {.lowering = lowering, .planner = planner};
        TRY(translation_peek(translation, &name, &model.scope));
        columns = model.scope.plan->schema;
        if (statement->query.items.count > 0)
            TRY(epl_describe_items(&model, &statement->query, &columns));
    }
    Relation *table;
    const Plan *inbox;
    EplRows rows = {.lowering = lowering, .planner = planner};
    EplWindow window;
    TRY(translation_declare(translation, RELATION_TABLE, &created->name, columns, (ColumnList){0},
                            &table));
    TRY(plan_window_inbox(planner, table, !epl_has_batch_view(created), &inbox));
    TRY(scope_of(planner, inbox, &rows.scope));
    TRY(epl_apply_views(&rows, created, false, &window));
    return plan_window_keeper(planner, table, rows.scope.plan, out);
}

/* ---- Triggers ---- */

/* An assignment is made part of each later one that reads its column, so their size needs a limit.
 */
enum { MAX_ASSIGNMENT_NODES = 1000 };

typedef struct {
    const Relation *table;
    EplRows events;
    EplRows pairs;
} Trigger;

static Status find_assigned(const Trigger *trigger, Name name, const Expr *const *values,
                            uint32_t *out) {
    Error *error = trigger->events.planner->error;
    TRY(find_column(trigger->table, &name, out, error));
    if (!values[*out]) return STATUS_OK;
    return fail_at(error, name.span, STATUS_DUPLICATE, "column \"%s\" is set twice", name.text);
}

static bool fits(const Expr *value, uint32_t *room) {
    if (*room == 0) return false;
    --*room;
    for (uint32_t index = 0; value->kind == EXPR_CALL && index < value->argument_count; index++)
        if (!fits(value->arguments[index], room)) return false;
    return true;
}

/* Each assignment sees the row as those before it have left it. */
static Status bind_update(const Trigger *trigger, const EplItems *items, const Expr **values) {
    Planner *planner = trigger->pairs.planner;
    const Expr **present;
    TRY(plan_columns(planner, trigger->pairs.scope.plan, 0, &present));
    for (const EplItem *item = items->items; item < items->items + items->count; item++) {
        uint32_t column;
        uint32_t room = MAX_ASSIGNMENT_NODES;
        const Expr *value;
        TRY(find_assigned(trigger, item->name, values, &column));
        TRY(epl_bind(&trigger->pairs, item->value, "set", &value));
        TRY(expr_substitute(&planner->exprs, value, present, &value));
        if (item > items->items && !fits(value, &room))
            return fail_at(planner->error, item->value->span, STATUS_LIMIT,
                           "assignment is too large, with those that it reads (limit %d terms)",
                           MAX_ASSIGNMENT_NODES);
        Type type = trigger->table->schema.fields[column].type;
        TRY(error_locate(planner->error, item->value->span,
                         expr_cast(&planner->exprs, value, type, CAST_ASSIGN, &values[column])));
        present[trigger->events.scope.plan->schema.count + column] = values[column];
    }
    return STATUS_OK;
}

static Status bind_inserted_star(const Trigger *trigger, Span span, const Expr **values) {
    const Scope *events = &trigger->events.scope;
    for (uint32_t source = 0; source < events->count; source++) {
        uint32_t column;
        TRY(find_assigned(trigger, (Name){events->columns[source].name, span}, values, &column));
        TRY(plan_column(trigger->events.planner, events->plan, source, &values[column]));
    }
    return STATUS_OK;
}

/* `m.account`, with no alias, goes to the column `account`. */
static Name inserted_name(const EplItem *item) {
    const Tree *value = item->value;
    bool has_alias = item->name.span.offset != value->span.offset;
    return has_alias || !epl_is_name(value) ? item->name : value->path.items[value->path.count - 1];
}

static Status bind_insert(const Trigger *trigger, const EplItems *items, const Expr **values) {
    for (const EplItem *item = items->items; item < items->items + items->count; item++) {
        if (item->value->kind == TREE_STAR) {
            TRY(bind_inserted_star(trigger, item->value->span, values));
            continue;
        }
        uint32_t column;
        TRY(find_assigned(trigger, inserted_name(item), values, &column));
        TRY(epl_bind(&trigger->events, item->value, "the insert of a merge", &values[column]));
    }
    return STATUS_OK;
}

static Status bind_branch(const Trigger *trigger, const EplBranch *branch, ChangeBranch *out) {
    Planner *planner = trigger->events.planner;
    const Expr **values =
        arena_zeroed(planner->arena, trigger->table->schema.count, sizeof(Expr *));
    if (!values) return fail_memory(planner->error);
    *out = (ChangeBranch){branch->kind, .values = values};
    bool inserts = branch->kind == CHANGE_INSERT;
    if (branch->condition)
        TRY(epl_bind_condition(inserts ? &trigger->events : &trigger->pairs, branch->condition,
                               "a branch of merge", &out->condition));
    return inserts ? bind_insert(trigger, &branch->items, values)
                   : bind_update(trigger, &branch->items, values);
}

/* The clock and subqueries are read once for each event, before it meets the window's rows. */
static Status prepare_clauses(const EplStatement *statement, EplRows *events) {
    TRY(epl_prepare(events, statement->query.where));
    for (uint32_t index = 0; index < statement->branch_count; index++) {
        const EplBranch *branch = &statement->branches[index];
        TRY(epl_prepare(events, branch->condition));
        for (uint32_t item = 0; item < branch->items.count; item++)
            TRY(epl_prepare(events, branch->items.items[item].value));
    }
    return STATUS_OK;
}

static Status open_trigger(EplLowering *lowering, Trigger *out) {
    const EplSource *sources = lowering->statement->query.sources;
    Error *error = lowering->translation->planner->error;
    TRY(epl_open_driver(lowering, &sources[0], (TreeList){0}, &out->events));
    Status status = prepare_clauses(lowering->statement, &out->events);
    if (status == STATUS_UNDEFINED_COLUMN || status == STATUS_UNDEFINED_OBJECT)
        error_hint(error, "Here a subquery can use the trigger's event, but not the window's row.");
    TRY(status);

    const EplSource *target = &sources[1];
    if (target->filters.count > 0 || target->is_unidirectional)
        return fail_at(error, target->name.span, STATUS_SYNTAX,
                       "a trigger chooses the rows of its window with where alone");
    EplRows held;
    TRY(epl_open_source(lowering, target, (EplSourceNeeds){.follows_tables = true}, &held));
    return epl_pair(&out->events, &held, true, &out->pairs);
}

Status epl_change_window(EplLowering *lowering, Command *out) {
    Planner *planner = lowering->translation->planner;
    const EplStatement *statement = lowering->statement;
    const EplQuery *query = &statement->query;
    ChangeBranch *branches =
        arena_allocate(planner->arena, statement->branch_count, sizeof *branches);
    if (!branches) return fail_memory(planner->error);
    TableChange change = {.branches = branches, .branch_count = statement->branch_count};
    TRY(epl_find_named_window(lowering, &query->sources[1], &change.table));
    Trigger trigger = {.table = change.table};
    TRY(open_trigger(lowering, &trigger));
    change.events = trigger.events.scope.plan;
    if (query->where)
        TRY(epl_bind_condition(&trigger.pairs, query->where, "where", &change.condition));
    for (uint32_t index = 0; index < statement->branch_count; index++)
        TRY(bind_branch(&trigger, &statement->branches[index], &branches[index]));
    return plan_table_change(planner, &change, out);
}
