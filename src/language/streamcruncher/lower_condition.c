/* Conditions, and the parts of an expression that must be worked out anew in each cycle:
 * subqueries, the clock and random numbers. For those, the rows are first made per cycle. */
#include "language/sql/subquery.h"
#include "language/streamcruncher/lower.h"
#include "plan/clock.h"

static bool is_call_of(const Tree *tree, const char *name) {
    return tree->kind == TREE_CALL && name_equal(tree->call.name, name);
}

static bool is_any(const Tree *tree) {
    return tree->kind == TREE_CALL && tree->call.name == RQL_ANY;
}

static bool is_volatile_call(const Tree *tree) {
    static const char *const names[] = {"CURRENT_TIMESTAMP", "CURRENT_DATE", "CURRENT_TIME", "NOW",
                                        "LOCALTIMESTAMP",    "PROCTIME",     "RAND"};
    bool is_volatile = false;
    for (size_t index = 0; index < LENGTH(names); index++)
        is_volatile |= is_call_of(tree, names[index]);
    return is_volatile;
}

bool rql_needs_cycle(const Tree *tree) {
    bool needs = tree_is_subquery(tree) || is_volatile_call(tree) ||
                 (tree->operand && rql_needs_cycle(tree->operand));
    for (uint32_t index = 0; tree->kind == TREE_CALL && index < tree->call.arguments.count; index++)
        needs = needs || rql_needs_cycle(tree->call.arguments.items[index]);
    return needs;
}

/* The operands of AND, or else the condition itself. */
static TreeList parts_of(const Tree *const *condition) {
    if (!*condition) return (TreeList){0};
    if (is_call_of(*condition, "and") && (*condition)->call.arguments.count > 1)
        return (*condition)->call.arguments;
    return (TreeList){(const Tree **)condition, 1};
}

/* ---- Subqueries ---- */

static bool is_unknown_name(Status status) {
    return status == STATUS_UNDEFINED_COLUMN || status == STATUS_UNDEFINED_OBJECT;
}

/* Applies to `inner` the parts of WHERE that need a cycle and name nothing outside it. What is left
 * can be the condition of a join. */
static Status filter_inner(RqlLowering *self, SqlSelect *select, Scope *inner) {
    TreeList parts = parts_of(&select->where);
    TreeList rest = {arena_allocate(self->planner->arena, parts.count, sizeof(Tree *)), 0};
    Tree *all = arena_zeroed(self->planner->arena, 1, sizeof *all);
    if (!rest.items || !all) return fail_memory(self->planner->error);
    for (uint32_t index = 0; index < parts.count; index++) {
        const Tree *part = parts.items[index];
        Status status = STATUS_UNDEFINED_COLUMN;
        if (rql_needs_cycle(part)) status = rql_filter(self, part, "WHERE", inner);
        if (is_unknown_name(status))
            rest.items[rest.count++] = part;
        else
            TRY(status);
    }
    if (rest.count > 1) {
        *all = (Tree){TREE_CALL, select->where->span, .call = {"and", .arguments = rest}};
        select->where = all;
    } else {
        select->where = rest.count == 1 ? rest.items[0] : NULL;
    }
    return STATUS_OK;
}

static Status correlate(RqlLowering *self, const RqlQuery *query, const Scope *outer,
                        Subquery *out) {
    SqlSelect select = query->sql.select;
    Scope inner;
    TRY(rql_lower_from(self, query, &inner));
    TRY(filter_inner(self, &select, &inner));
    TRY(rql_make_standing(self, &inner.plan));
    return lower_correlated(self->planner, &select, outer, &inner, out);
}

/* A subquery is taken to be correlated only if it has a name that means nothing otherwise. */
static Status lower_rows(const RqlSelect *select, const Tree *tree, const Scope *outer,
                         Subquery *out) {
    RqlLowering *self = select->lowering;
    Error *error = self->planner->error;
    const RqlQuery *query = tree->query;
    Scope inner;
    Status status = rql_lower_query(self, query, &inner);
    if (status == STATUS_OK) {
        TRY(rql_make_standing(self, &inner.plan));
        return subquery_of(self->planner, outer, &inner, out);
    }
    if (!is_unknown_name(status)) return status;
    SqlQuery plain = query->sql;
    plain.select.from = &(SqlFrom){0}; /* there is one, though not in SQL's tree */
    if (!select->is_prefilter && can_be_correlated(&plain, tree->kind))
        return correlate(self, query, outer, out);
    if (error->hint[0]) return status;
    error_hint(error, select->is_prefilter
                          ? "A subquery in a partition's WHERE cannot refer to the event."
                          : "A subquery with GROUP BY, a set operator, ORDER BY or LIMIT cannot "
                            "refer to the outer query.");
    return status;
}

static bool is_required(const RqlSelect *select, const Tree *tree) {
    TreeList parts = parts_of(&select->base.query->select.where);
    for (uint32_t index = 0; index < parts.count; index++)
        if (parts.items[index] == tree) return true;
    return false;
}

static Status bind_subquery(const ClauseBinder *binder, const Tree *tree, Scope *rows,
                            const Expr **out) {
    const RqlSelect *select = (const RqlSelect *)binder->select;
    Planner *planner = select->base.planner;
    SubqueryUse use = {.comparison = "=", .is_filter = is_required(select, tree)};
    if (is_any(tree)) {
        use.comparison =
            arena_string(planner->arena, text_bytes(&tree->call.arguments.items[0]->literal.text));
        if (!use.comparison) return fail_memory(planner->error);
        tree = tree->call.arguments.items[1];
    }
    use.kind = tree->kind;
    if (tree->operand) TRY(bind_value(&binder->base, tree->operand, &use.operand));
    Subquery subquery;
    TRY(lower_rows(select, tree, rows, &subquery));
    subquery.meeting = MEET_AFTER_RIGHT;
    if (use.operand && !use.is_filter) { /* to tell NULL from FALSE, it is probed three times */
        select->lowering->needs_shares = true;
        TRY(rql_share(select->lowering, &subquery.rows));
    }
    return join_subquery(planner, &subquery, use, rows, out);
}

/* ---- Binding ---- */

static Status intercept(const ClauseBinder *binder, const Tree *tree, Scope *rows,
                        const Expr **out) {
    const RqlSelect *select = (const RqlSelect *)binder->select;
    Planner *planner = select->base.planner;
    if (tree->kind == TREE_CALL && tree->call.over)
        return fail_at(planner->error, tree->call.over->span, STATUS_UNSUPPORTED,
                       "OVER is not supported in the dialect streamcruncher");
    bool is_subquery = tree_is_subquery(tree) || is_any(tree);
    if (is_subquery && !binder->rules.subqueries)
        return fail(planner->error, STATUS_UNSUPPORTED, "a subquery is not supported in %s",
                    binder->base.clause);
    if (!is_subquery && !is_volatile_call(tree)) return STATUS_OK;
    if (!select->is_prefilter) TRY(rql_make_per_cycle(select->lowering, &rows->plan));
    if (is_subquery) return bind_subquery(binder, tree, rows, out);
    if (!is_call_of(tree, "CURRENT_TIMESTAMP") || tree->call.arguments.count > 0) return STATUS_OK;
    TRY(plan_stamp(planner, &rows->plan, "CURRENT_TIMESTAMP"));
    return plan_column(planner, rows->plan, rows->plan->schema.count - 1, out);
}

RqlSelect rql_select(RqlLowering *self, const SqlQuery *query) {
    return (RqlSelect){{{.planner = self->planner}, self->planner, query, .intercept = intercept},
                       .lowering = self};
}

/* ---- Filters ---- */

static Status filter_by_some(const ClauseBinder *binder, TreeList parts, bool need_cycle) {
    Planner *planner = binder->base.planner;
    Conjuncts bound = {0};
    const Expr *condition;
    for (uint32_t index = 0; index < parts.count; index++) {
        if (rql_needs_cycle(parts.items[index]) != need_cycle) continue;
        TRY(bind_condition(&binder->base, parts.items[index], &condition));
        TRY(conjuncts_add(planner, &bound, condition));
    }
    if (bound.count == 0) return STATUS_OK;
    TRY(conjuncts_join(planner, bound, &condition));
    Scope *rows = select_rows(binder->select);
    return plan_filter(planner, rows->plan, condition, &rows->plan);
}

/* The plain parts go first, while they can still reach the joins and thin the standing rows. */
Status rql_filter_select(RqlSelect *select, const Tree *condition, const char *clause,
                         ClauseRules rules) {
    ClauseBinder binder = clause_binder(&select->base, clause, rules);
    TRY(filter_by_some(&binder, parts_of(&condition), false));
    return filter_by_some(&binder, parts_of(&condition), true);
}

static Status filter_alone(RqlLowering *self, const Tree *condition, const char *clause,
                           bool is_prefilter, Scope *rows) {
    SqlQuery query = {.select.where = condition};
    RqlSelect select = rql_select(self, &query);
    select.base.input = *rows;
    select.is_prefilter = is_prefilter;
    TRY(rql_filter_select(&select, condition, clause, (ClauseRules){.subqueries = true}));
    *rows = select.base.input;
    return STATUS_OK;
}

Status rql_filter(RqlLowering *self, const Tree *condition, const char *clause, Scope *rows) {
    return filter_alone(self, condition, clause, false, rows);
}

Status rql_prefilter(RqlLowering *self, const Tree *condition, Scope *events) {
    if (!condition) return STATUS_OK;
    ColumnList own;
    TRY(first_columns(self->planner, events->plan->schema.count, &own));
    if (rql_needs_cycle(condition)) {
        TRY(rql_share(self, &events->plan));
        TRY(rql_unite_pulses(self, &events->plan, 1, &self->pulses));
    }
    self->in_prefilter = true;
    TRY(filter_alone(self, condition, "a partition's WHERE", true, events));
    self->in_prefilter = false;
    if (events->plan->schema.count == own.count) return STATUS_OK;
    return plan_pick(self->planner, events->plan, own, &events->plan);
}
