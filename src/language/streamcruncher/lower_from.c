/* FROM: each source in the cheapest form that its tests of $row_status allow, and their joins. */
#include "base/limits.h"
#include "language/streamcruncher/lower.h"
#include "plan/joining.h"
#include "plan/status.h"

/* ---- Which rows of a partition can be in the result ---- */

typedef enum { NEW_ROWS = 1, OLD_ROWS = 2, DEAD_ROWS = 4, ALL_STATUSES = 7 } Statuses;

static bool is_status_of(const Tree *column, const char *alias) {
    if (column->kind != TREE_NAME) return false;
    NameList path = column->path;
    return name_equal(path.items[path.count - 1].text, ROW_STATUS) &&
           (path.count == 1 || name_equal(path.items[0].text, alias));
}

static bool is_call_of(const Tree *tree, const char *name) {
    return tree->kind == TREE_CALL && strcmp(tree->call.name, name) == 0;
}

/* The statuses of a source's rows for which a condition may have the value `truth`. */
static unsigned statuses_for(const Tree *tree, bool truth, const char *alias) {
    if (!tree || tree->kind != TREE_CALL || tree->call.arguments.count == 0) return ALL_STATUSES;
    TreeList operands = tree->call.arguments;
    if (is_call_of(tree, "not")) return statuses_for(operands.items[0], !truth, alias);
    if (is_call_of(tree, "and") || is_call_of(tree, "or")) {
        bool needs_all = is_call_of(tree, "and") == truth;
        unsigned statuses = needs_all ? ALL_STATUSES : 0;
        for (uint32_t index = 0; index < operands.count; index++) {
            unsigned own = statuses_for(operands.items[index], truth, alias);
            statuses = needs_all ? statuses & own : statuses | own;
        }
        return statuses;
    }
    bool is_test = (is_call_of(tree, "=") || is_call_of(tree, "<>")) && operands.count == 2 &&
                   is_status_of(operands.items[0], alias) &&
                   operands.items[1]->kind == TREE_LITERAL && type_is_text(operands.items[1]->type);
    if (!is_test) return ALL_STATUSES;
    bool is_new = name_matches(text_bytes(&operands.items[1]->literal.text), ROW_IS_NEW);
    unsigned named = is_new ? NEW_ROWS : DEAD_ROWS;
    return is_call_of(tree, "=") == truth ? named : ALL_STATUSES & ~named;
}

/* A test is unknown for a padded row, so WHERE counts even beneath an outer join. ON counts for
 * the side that its join does not preserve. */
static unsigned statuses_in_use(const RqlQuery *query, uint32_t source) {
    const char *alias = query->sources[source].alias.text;
    unsigned statuses = statuses_for(query->sql.select.where, true, alias);
    for (uint32_t index = source; index < query->source_count; index++)
        if (query->sources[index].join != (index == source ? SQL_JOIN_RIGHT : SQL_JOIN_LEFT))
            statuses &= statuses_for(query->sources[index].on, true, alias);
    return statuses;
}

static bool is_tested_for_new(const RqlStatement *statement, const char *alias) {
    for (uint32_t index = 0; index < statement->tests_for_new.count; index++)
        if (is_status_of(statement->tests_for_new.items[index], alias)) return true;
    return false;
}

/* ---- Sources ---- */

static Status mark_all(Planner *planner, const char *mark, const Plan **plan) {
    const Expr *value;
    uint32_t column;
    TRY(expr_constant(&planner->exprs, type_of(TYPE_VARCHAR), value_text(bytes_of(mark)), &value));
    return plan_with_column(planner, plan, value, &column);
}

static Status add_status(RqlLowering *self, unsigned statuses, const char *alias,
                         const Plan **plan) {
    Planner *planner = self->planner;
    if (statuses == NEW_ROWS || statuses == DEAD_ROWS) {
        TRY(rql_take_changes(planner, statuses == DEAD_ROWS, plan));
        return mark_all(planner, statuses == DEAD_ROWS ? ROW_IS_DEAD : ROW_IS_NEW, plan);
    }
    if (!(statuses & DEAD_ROWS) && !is_tested_for_new(self->statement, alias))
        return mark_all(planner, ROW_IS_OLD, plan);
    return plan_status(planner, *plan, rql_pulses(self), plan);
}

static Status lower_partition(RqlLowering *self, const RqlQuery *query, uint32_t index,
                              Scope *out) {
    const RqlSource *source = &query->sources[index];
    const Scope *window = &self->windows[source->chain];
    const Plan *plan = window->plan;
    self->needs_shares |= source->is_self;
    TRY(add_status(self, statuses_in_use(query, index), source->alias.text, &plan));
    TRY(scope_of(self->planner, plan, out));
    for (uint32_t column = 0; column < window->count; column++)
        out->columns[column].name = window->columns[column].name;
    out->columns[window->count].name = ROW_STATUS;
    out->description = window->description;
    return STATUS_OK;
}

static Status lower_source(RqlLowering *self, const RqlQuery *query, uint32_t index, Scope *out) {
    const RqlSource *source = &query->sources[index];
    if (source->kind == RQL_CHAIN)
        TRY(lower_partition(self, query, index, out));
    else if (source->kind == RQL_TABLE)
        TRY(rql_lower_table(self, &source->name, out));
    else
        TRY(rql_lower_query(self, source->query, NULL, out));
    for (uint32_t column = 0; column < out->count; column++)
        out->columns[column].qualifier = source->alias.text;
    return STATUS_OK;
}

/* ---- Joins ---- */

typedef struct {
    Scope sides[SIDE_COUNT];
    bool preserves[SIDE_COUNT];
    const Tree *on;   /* of an outer join */
    bool is_numbered; /* instead, rows pair if their last columns are equal */
} Pairing;

/* Whether one side's rows of each cycle can probe the other side. */
static bool can_lead(const Pairing *pairing, int side) {
    return rql_is_per_cycle(pairing->sides[side].plan) && !pairing->preserves[!side];
}

static Status join_led_by(RqlLowering *self, Pairing *pairing, int leader, const Plan **out) {
    Planner *planner = self->planner;
    Scope *first = &pairing->sides[leader];
    Scope *second = &pairing->sides[!leader];
    Meeting meeting = can_lead(pairing, leader) ? MEET_AFTER_RIGHT : MEET_AS_SQL;
    if (meeting == MEET_AS_SQL) TRY(rql_make_standing(self, &first->plan));
    TRY(rql_make_standing(self, &second->plan));
    JoinRequest request = {{first->plan, second->plan},
                           {pairing->preserves[leader], pairing->preserves[!leader]},
                           .meeting = meeting};
    if (pairing->on) {
        Scope both;
        TRY(plan_pairs(planner, first->plan, second->plan, out));
        TRY(scope_of_pairs(planner, *out, first, second, &both));
        TRY(bind_condition(&(Binder){planner, &both, .clause = "the ON of an outer join"},
                           pairing->on, &request.condition));
    }
    if (pairing->is_numbered)
        TRY(rql_match_numbers(planner, first->plan, second->plan, &request.condition));
    return plan_join(planner, &request, out);
}

static Status put_right_last(Planner *planner, uint32_t right_width, const Plan **plan) {
    uint32_t width = (*plan)->schema.count;
    uint32_t *columns = arena_allocate(planner->arena, width, sizeof *columns);
    if (!columns) return fail_memory(planner->error);
    for (uint32_t column = 0; column < width; column++)
        columns[column] = (column + right_width) % width;
    return plan_pick(planner, *plan, (ColumnList){columns, width}, plan);
}

static Status join(RqlLowering *self, Pairing pairing, Scope *out) {
    Scope *left = &pairing.sides[LEFT];
    Scope *right = &pairing.sides[RIGHT];
    /* Reference data must not lead what changes: the planner would take that for a lookup. */
    bool is_reference = !left->plan->is_changelog && !rql_is_per_cycle(left->plan);
    bool swaps = !can_lead(&pairing, LEFT) && (can_lead(&pairing, RIGHT) || is_reference);
    const Plan *pairs;
    TRY(join_led_by(self, &pairing, swaps ? RIGHT : LEFT, &pairs));
    if (swaps) TRY(put_right_last(self->planner, right->plan->schema.count, &pairs));
    return scope_of_pairs(self->planner, pairs, left, right, out);
}

static Status cross_with(RqlLowering *self, const Scope *left, Scope *rows) {
    return join(self, (Pairing){.sides = {*left, *rows}}, rows);
}

/* An ON that must be worked out in each cycle filters an inner join. The side that is not preserved
 * becomes the rows that pass, each with the number of its partner. */
static Status pair_beforehand(RqlLowering *self, Pairing *pairing) {
    Scope *preserved = &pairing->sides[pairing->preserves[LEFT] ? LEFT : RIGHT];
    Scope *other = &pairing->sides[pairing->preserves[LEFT] ? RIGHT : LEFT];
    Scope pairs = *other;
    TRY(rql_number_rows(self, &preserved->plan));
    TRY(cross_with(self, preserved, &pairs));
    TRY(rql_filter(self, pairing->on, "ON", &pairs));
    uint32_t width = preserved->plan->schema.count;
    ColumnList columns = {0};
    for (uint32_t column = 0; column < other->count; column++)
        TRY(column_list_add(self->planner, &columns, width + column));
    TRY(column_list_add(self->planner, &columns, width - 1));
    pairing->on = NULL;
    pairing->is_numbered = true;
    return plan_pick(self->planner, pairs.plan, columns, &other->plan);
}

static Status join_next(RqlLowering *self, const RqlSource *source, const Scope *next,
                        Scope *rows) {
    bool is_inner = source->join == SQL_JOIN_INNER;
    Pairing pairing = {{*rows, *next},
                       {source->join == SQL_JOIN_LEFT, source->join == SQL_JOIN_RIGHT},
                       .on = is_inner ? NULL : source->on};
    if (pairing.on && rql_needs_cycle(pairing.on)) TRY(pair_beforehand(self, &pairing));
    TRY(error_locate(self->planner->error, source->span, join(self, pairing, rows)));
    return is_inner ? rql_filter(self, source->on, "ON", rows) : STATUS_OK;
}

/* The first source, among those with only commas before them, whose rows come per cycle; or 0. */
static uint32_t find_leader(const RqlQuery *query, const Scope *sources) {
    for (uint32_t index = 0; index < query->source_count && !query->sources[index].on; index++)
        if (rql_is_per_cycle(sources[index].plan)) return index;
    return 0;
}

static bool has_right_join(const RqlQuery *query) {
    for (uint32_t index = 0; index < query->source_count; index++)
        if (query->sources[index].join == SQL_JOIN_RIGHT) return true;
    return false;
}

Status rql_lower_from(RqlLowering *self, const RqlQuery *query, const Scope *outer, Scope *out) {
    Planner *planner = self->planner;
    /* Nested subqueries are each tried up to three times, which must not take for ever. */
    if (++self->from_count > MAX_SOURCES)
        return fail_at(planner->error, query->sql.span, STATUS_LIMIT,
                       "too many subqueries (limit %d)", MAX_SOURCES);
    if (query->alert) {
        TRY(rql_lower_alert(self, query, out));
        return outer ? cross_with(self, outer, out) : STATUS_OK;
    }
    Scope *sources = arena_allocate(planner->arena, query->source_count, sizeof *sources);
    if (!sources) return fail_memory(planner->error);
    for (uint32_t index = 0; index < query->source_count; index++)
        TRY(lower_source(self, query, index, &sources[index]));
    uint32_t leader = find_leader(query, sources);
    *out = sources[leader];
    for (uint32_t index = leader; index-- > 0;)
        TRY(cross_with(self, &sources[index], out));
    /* They join early, so that ON can name them, unless a right join would pad them. */
    bool outer_joins_last = outer && has_right_join(query);
    if (outer && !outer_joins_last) TRY(cross_with(self, outer, out));
    for (uint32_t index = leader + 1; index < query->source_count; index++)
        TRY(join_next(self, &query->sources[index], &sources[index], out));
    return outer_joins_last ? cross_with(self, outer, out) : STATUS_OK;
}
