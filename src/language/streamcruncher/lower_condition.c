/* Conditions, and the parts of an expression that must be worked out anew in each cycle:
 * subqueries, the clock and random numbers. For those, the rows are first made per cycle. */
#include "language/streamcruncher/lower.h"
#include "plan/clock.h"

static bool is_call_of(const Tree *tree, const char *name) {
    return tree->kind == TREE_CALL && name_equal(tree->call.name, name);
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

TreeList rql_parts_of(const Tree *const *condition) {
    if (!*condition) return (TreeList){0};
    if (is_call_of(*condition, "and") && (*condition)->call.arguments.count > 1)
        return (*condition)->call.arguments;
    return (TreeList){(const Tree **)condition, 1};
}

/* ---- Binding ---- */

static Status intercept(const ClauseBinder *binder, const Tree *tree, Scope *rows,
                        const Expr **out) {
    const RqlSelect *select = (const RqlSelect *)binder->select;
    Planner *planner = select->base.planner;
    if (tree->kind == TREE_CALL && tree->call.over)
        return fail_at(planner->error, tree->call.over->span, STATUS_UNSUPPORTED,
                       "OVER is not supported in the dialect streamcruncher");
    bool is_subquery = rql_is_subquery(tree);
    if (is_subquery && !binder->rules.subqueries)
        return fail(planner->error, STATUS_UNSUPPORTED, "a subquery is not supported in %s",
                    binder->base.clause);
    if (!is_subquery && !is_volatile_call(tree)) return STATUS_OK;
    if (!select->is_prefilter) TRY(rql_make_per_cycle(select->lowering, &rows->plan));
    if (is_subquery) return rql_bind_subquery(binder, tree, rows, out);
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
    TRY(filter_by_some(&binder, rql_parts_of(&condition), false));
    return filter_by_some(&binder, rql_parts_of(&condition), true);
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
