/* GROUP BY, and what a name or a call means in the clauses after it. There, an expression that
 * equals a key is that key, an aggregate call is a column that follows the keys, and any other
 * column of the input is an error. */
#include "base/limits.h"
#include "language/sql/select.h"
#include "plan/event_time.h"

/* The select list's expression that `tree` names, if the input has no such column. */
static const Tree *alias_target(const Select *select, const Tree *tree) {
    if (tree->kind != TREE_NAME || tree->path.count > 1 || scope_has(&select->input, tree->path))
        return NULL;
    for (uint32_t index = 0; index < select->output_count; index++) {
        const Output *output = &select->outputs[index];
        if (output->alias && name_equal(output->alias, tree->path.items[0].text))
            return output->tree;
    }
    return NULL;
}

/* What a call such as TUMBLE(...) or HOP_END(...) stands for. */
typedef struct {
    bool is_window;
    bool is_column;
    WindowKind kind;
    uint32_t column; /* WINDOW_START and so on */
} WindowName;

static WindowName window_name_of(const Tree *tree) {
    static const WindowKind kinds[] = {WINDOW_TUMBLE, WINDOW_HOP, WINDOW_SESSION};
    static const char *const suffixes[WINDOW_COLUMN_COUNT] = {"_START", "_END", "_ROWTIME"};
    for (size_t index = 0; tree->kind == TREE_CALL && index < LENGTH(kinds); index++) {
        Bytes stem = {tree->call.name, strcspn(tree->call.name, "_")};
        const char *suffix = stem.data + stem.length;
        if (!name_matches(stem, window_kind_name(kinds[index]))) continue;
        if (!*suffix) return (WindowName){.is_window = true, .kind = kinds[index]};
        for (uint32_t column = 0; column < WINDOW_COLUMN_COUNT; column++)
            if (name_equal(suffix, suffixes[column]))
                return (WindowName){.is_column = true, .kind = kinds[index], .column = column};
    }
    return (WindowName){0};
}

static bool is_aggregate(const Tree *tree) {
    return tree->kind == TREE_CALL && !tree->call.over && aggregate_exists(tree->call.name);
}

/* Whether it has a value only for a whole group. */
static bool needs_group(const Select *select, const Tree *tree, AliasUse aliases) {
    const Tree *target = aliases == WITH_ALIASES ? alias_target(select, tree) : NULL;
    if (target) return needs_group(select, target, WITHOUT_ALIASES);
    if (tree->kind == TREE_CAST || tree->kind == TREE_TRY_CAST)
        return needs_group(select, tree->operand, aliases);
    if (tree->kind != TREE_CALL) return false;
    if (is_aggregate(tree) || window_name_of(tree).is_column) return true;
    for (uint32_t index = 0; index < tree->call.arguments.count; index++)
        if (needs_group(select, tree->call.arguments.items[index], aliases)) return true;
    return false;
}

static Status intercept_alias(const Binder *binder, const Tree *tree, const Expr **out) {
    const Tree *target = alias_target(binder->context, tree);
    if (!target) return STATUS_OK;
    Binder plain = *binder;
    plain.intercept = NULL;
    return bind_value(&plain, target, out);
}

static Binder input_binder(Select *select, const char *clause, AliasUse aliases) {
    return (Binder){select->planner, &select->input, clause,
                    aliases == WITH_ALIASES ? intercept_alias : NULL, select};
}

static Status read_window_call(Select *select, const Tree *tree, WindowCall *out) {
    WindowKind kind = window_name_of(tree).kind;
    TreeList arguments = tree->call.arguments;
    uint32_t required = kind == WINDOW_HOP ? 3 : 2;
    if (arguments.count < required || arguments.count > required + (kind != WINDOW_SESSION))
        return fail_at(select->planner->error, tree->span, STATUS_INVALID, "%s takes a time and %s",
                       tree->call.name, kind == WINDOW_HOP ? "two intervals" : "an interval");
    *out = (WindowCall){kind, arguments.items[0], {arguments.items[1]}, .may_swap = true};
    if (kind == WINDOW_HOP) out->lengths[1] = arguments.items[2];
    if (arguments.count > required) out->offset = arguments.items[required];
    return STATUS_OK;
}

static Status bind_shape(Select *select, const Tree *tree, WindowShape *shape, const Expr **time) {
    WindowCall call;
    TRY(read_window_call(select, tree, &call));
    return bind_window(select->planner, &select->input, &call, shape, time);
}

static Status names_grouped_window(Select *select, const Tree *tree, bool *out) {
    WindowShape shapes[2];
    const Expr *times[2];
    TRY(bind_shape(select, tree, &shapes[0], &times[0]));
    TRY(bind_shape(select, select->window, &shapes[1], &times[1]));
    *out = expr_equal(times[0], times[1]) && shapes[0].kind == shapes[1].kind &&
           shapes[0].size == shapes[1].size && shapes[0].step == shapes[1].step &&
           shapes[0].offset == shapes[1].offset;
    return STATUS_OK;
}

static Status key_column(Select *select, uint32_t key, const Expr **out) {
    const char *name;
    TRY(expr_label(select->planner, select->keys[key], &name));
    return expr_column(&select->planner->exprs, key, name, select->keys[key]->type, out);
}

static Status bind_window_column(Select *select, const Tree *tree, const Expr **out) {
    WindowName name = window_name_of(tree);
    bool matches = false;
    if (select->window) TRY(names_grouped_window(select, tree, &matches));
    if (matches)
        return key_column(select, select->key_count - WINDOW_COLUMN_COUNT + name.column, out);
    return fail(select->planner->error, STATUS_GROUPING,
                "%s needs GROUP BY %s with the same arguments", tree->call.name,
                window_kind_name(name.kind));
}

static Status bind_call_column(Select *select, const Tree *tree, const Expr **out) {
    Planner *planner = select->planner;
    Binder arguments = input_binder(select, "the argument of another", WITHOUT_ALIASES);
    AggregateCall call;
    TRY(bind_aggregate(&arguments, tree, &call));
    uint32_t index = 0;
    while (index < select->call_count && !aggregate_call_equal(&select->calls[index], &call))
        index++;
    if (index == select->call_count) {
        if (index == MAX_COLUMNS)
            return fail(planner->error, STATUS_LIMIT, "too many aggregate calls (limit %d)",
                        MAX_COLUMNS);
        select->calls = arena_extend(planner->arena, select->calls, index, sizeof call);
        if (!select->calls) return fail_memory(planner->error);
        select->calls[select->call_count++] = call;
    }
    return expr_column(&planner->exprs, select->key_count + index, call.label, call.type, out);
}

/* Leaves `*out` NULL if `value` is no key. */
static Status match_key(Select *select, const Expr *value, const Expr **out) {
    *out = NULL;
    if (value->kind == EXPR_CONSTANT) return STATUS_OK;
    for (uint32_t key = 0; key < select->key_count; key++)
        if (expr_equal(select->keys[key], value)) return key_column(select, key, out);
    return STATUS_OK;
}

static Status fail_ungrouped(Select *select, const char *name, Span span) {
    Error *error = select->planner->error;
    Status status = fail_at(error, span, STATUS_GROUPING,
                            "column \"%s\" is neither grouped nor aggregated", name);
    error_hint(error, "Add it to GROUP BY, or use an aggregate such as LAST_VALUE(%s).", name);
    return status;
}

static Status bind_over_groups(const Binder *binder, const Tree *tree, AliasUse aliases,
                               const Expr **out) {
    Select *select = binder->context;
    const Tree *target = aliases == WITH_ALIASES ? alias_target(select, tree) : NULL;
    if (target) {
        Binder plain = select_binder(select, binder->clause, WITHOUT_ALIASES);
        return bind_value(&plain, target, out);
    }
    if (is_aggregate(tree)) return bind_call_column(select, tree, out);
    if (window_name_of(tree).is_column) return bind_window_column(select, tree, out);
    if (tree->kind == TREE_LITERAL || needs_group(select, tree, aliases)) return STATUS_OK;

    Binder over_input = input_binder(select, binder->clause, aliases);
    const Expr *value;
    TRY(bind_value(&over_input, tree, &value));
    TRY(match_key(select, value, out));
    return *out || tree->kind != TREE_NAME ? STATUS_OK
                                           : fail_ungrouped(select, value->name, tree->span);
}

static Status intercept_groups(const Binder *binder, const Tree *tree, const Expr **out) {
    return bind_over_groups(binder, tree, WITHOUT_ALIASES, out);
}

static Status intercept_groups_and_aliases(const Binder *binder, const Tree *tree,
                                           const Expr **out) {
    return bind_over_groups(binder, tree, WITH_ALIASES, out);
}

Binder select_binder(Select *select, const char *clause, AliasUse aliases) {
    Binder binder = input_binder(select, clause, aliases);
    if (select->is_grouped)
        binder.intercept =
            aliases == WITH_ALIASES ? intercept_groups_and_aliases : intercept_groups;
    return binder;
}

static Status star_column(Select *select, const Output *output, const Expr **out) {
    const Scope *input = &select->input;
    return expr_column(&select->planner->exprs, output->column, input->columns[output->column].name,
                       plan_type(input->plan, output->column), out);
}

Status select_bind_output(Select *select, const Output *output, const Expr **out) {
    if (output->tree) {
        Binder binder = select_binder(select, "the select list", WITHOUT_ALIASES);
        return bind_value(&binder, output->tree, out);
    }
    TRY(star_column(select, output, out));
    if (!select->is_grouped) return STATUS_OK;
    const char *name = (*out)->name;
    TRY(match_key(select, *out, out));
    return *out || output->is_implicit ? STATUS_OK : fail_ungrouped(select, name, output->span);
}

static Status bind_key(Select *select, const Tree *tree, const Expr **out) {
    bool is_position = tree->kind == TREE_LITERAL && type_is_integer(tree->type);
    Binder binder = input_binder(select, "GROUP BY", is_position ? WITHOUT_ALIASES : WITH_ALIASES);
    if (!is_position) return bind_value(&binder, tree, out);
    int position;
    TRY(find_output_column(&(Scope){.count = select->output_count}, tree, &position,
                           select->planner->error));
    const Output *output = &select->outputs[position];
    return output->tree ? bind_value(&binder, output->tree, out) : star_column(select, output, out);
}

/* GROUP BY TUMBLE(...) applies the window function, and groups by its three columns. A SESSION is
 * partitioned by the other keys. */
static Status apply_window(Select *select) {
    Planner *planner = select->planner;
    WindowCall call;
    const Plan *plan;
    TRY(read_window_call(select, select->window, &call));
    uint32_t partition_count = call.kind == WINDOW_SESSION ? select->key_count : 0;
    TRY(lower_window(planner, &select->input, &call, select->plain_keys, partition_count, &plan));
    select->input.plan = plan;
    for (uint32_t column = plan->schema.count - WINDOW_COLUMN_COUNT; column < plan->schema.count;
         column++) {
        TRY(plan_column(planner, plan, column, &select->keys[select->key_count]));
        select->plain_keys[select->key_count] = select->keys[select->key_count];
        select->key_count++;
    }
    return STATUS_OK;
}

static bool is_grouped(const Select *select) {
    const SqlQuery *query = select->query;
    bool grouped = query->select.group_by.count > 0 || query->select.having;
    for (uint32_t index = 0; index < select->output_count; index++)
        if (select->outputs[index].tree)
            grouped |= needs_group(select, select->outputs[index].tree, WITHOUT_ALIASES);
    for (uint32_t index = 0; index < query->order.count; index++)
        grouped |= needs_group(select, query->order.items[index].value, WITHOUT_ALIASES);
    return grouped;
}

Status select_begin_grouping(Select *select) {
    Planner *planner = select->planner;
    TreeList group_by = select->query->select.group_by;
    select->is_grouped = is_grouped(select);
    size_t room = (size_t)group_by.count + WINDOW_COLUMN_COUNT;
    select->keys = arena_allocate(planner->arena, room, sizeof(Expr *));
    select->plain_keys = arena_allocate(planner->arena, room, sizeof(Expr *));
    if (!select->keys || !select->plain_keys) return fail_memory(planner->error);

    for (uint32_t index = 0; index < group_by.count; index++) {
        const Tree *tree = group_by.items[index];
        if (!window_name_of(tree).is_window) {
            TRY(bind_key(select, tree, &select->keys[select->key_count]));
            select->plain_keys[select->key_count] = select->keys[select->key_count];
            select->key_count++;
        } else if (select->window) {
            return fail_at(planner->error, tree->span, STATUS_GROUPING,
                           "GROUP BY can have only one window");
        } else {
            select->window = tree;
        }
    }
    if (!select->window) return STATUS_OK;
    return error_locate(planner->error, select->window->span, apply_window(select));
}

Status select_end_grouping(Select *select, const Plan **out) {
    *out = select->input.plan;
    if (!select->is_grouped) return STATUS_OK;
    return plan_aggregate(select->planner, *out, select->plain_keys, select->key_count,
                          select->calls, select->call_count, out);
}
