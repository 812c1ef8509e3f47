/* Turns each kind of statement into its command. */
#include "language/sql/lower.h"
#include "plan/explain.h"
#include "plan/prune.h"

static Status lower_work(Planner *planner, const SqlStatement *statement, Command *out) {
    out->kind = COMMAND_QUERY;
    if (statement->query) return lower_output(planner, statement->query, &out->plan);
    return lower_insert(planner, &statement->insert, out);
}

static Status lower_explain(Planner *planner, const SqlStatement *statement, Command *out) {
    if (statement->analyze)
        return fail(planner->error, STATUS_UNSUPPORTED, "EXPLAIN ANALYZE is not supported");
    TRY(lower_work(planner, statement, out));
    TRY(plan_prune(planner, out->plan, &out->plan));
    out->kind = COMMAND_QUERY;
    return plan_explain(planner, out->plan, &out->plan);
}

/* The time is milliseconds since the epoch, or a timestamp. */
static Status lower_advance_clock(Planner *planner, const Tree *tree, Command *out) {
    const Expr *time;
    TRY(bind_constant(planner, tree, "the clock's time", &time));
    bool is_milliseconds = type_is_integer(time->type);
    if (!is_milliseconds)
        TRY(expr_cast(&planner->exprs, time, type_of(TYPE_TIMESTAMP), CAST_ASSIGN, &time));
    out->kind = COMMAND_ADVANCE_CLOCK;
    int64_t unit_us = is_milliseconds ? US_PER_MILLISECOND : 1;
    bool is_valid = time->kind == EXPR_CONSTANT &&
                    !multiply_overflows_i64(time->constant.integer, unit_us, &out->time_us) &&
                    timestamp_in_range(out->time_us);
    if (is_valid) return STATUS_OK;
    return fail_at(planner->error, tree->span, STATUS_INVALID,
                   "the clock cannot be set to this time");
}

static Status lower_unpruned(Planner *planner, const SqlStatement *statement, Command *out) {
    Error *error = planner->error;
    out->name = statement->name.text;
    out->text = statement->text.text;
    switch (statement->kind) {
    case SQL_END: out->kind = COMMAND_END; return STATUS_OK;
    case SQL_SET: out->kind = COMMAND_SET; return STATUS_OK;
    case SQL_PRINT: out->kind = COMMAND_PRINT; return STATUS_OK;
    case SQL_QUERY:
    case SQL_INSERT: return lower_work(planner, statement, out);
    case SQL_CREATE_MAPPING:
    case SQL_CREATE_STREAM:
    case SQL_CREATE_VIEW: return lower_create(planner, statement, out);
    case SQL_DROP: return lower_drop(planner, statement, out);
    case SQL_SHOW: return lower_show(planner, statement, out);
    case SQL_EXPLAIN: return lower_explain(planner, statement, out);
    case SQL_ADVANCE_CLOCK: return lower_advance_clock(planner, statement->value, out);
    case SQL_CLOSE_STREAM:
        out->kind = COMMAND_CLOSE_STREAM;
        return find_relation_of_kind(planner, &statement->name, RELATION_STREAM, &out->relation);
    case SQL_CREATE_TABLE: return fail(error, STATUS_UNSUPPORTED, "CREATE TABLE is not supported");
    case SQL_UPDATE: return fail(error, STATUS_UNSUPPORTED, "UPDATE is not supported");
    case SQL_DELETE: return fail(error, STATUS_UNSUPPORTED, "DELETE is not supported");
    default: return fail(error, STATUS_UNSUPPORTED, "JOB is not supported");
    }
}

Status lower_statement(Planner *planner, const SqlStatement *statement, Command *out) {
    TRY(lower_unpruned(planner, statement, out));
    return out->plan ? plan_prune(planner, out->plan, &out->plan) : STATUS_OK;
}
