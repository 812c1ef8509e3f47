/* prev, prevtail, prevcount and prior, which one node computes right behind the window. */
#include "language/esper/lower.h"
#include "plan/look_back.h"

static const char CLAUSE[] = "the arguments of prev or prior";

static bool is_prior(const Tree *tree) { return name_equal(tree->call.name, "prior"); }

static bool counts_events(const Tree *tree) { return name_equal(tree->call.name, "prevcount"); }

/* prevcount may name the stream itself. */
static bool is_about(const EplRows *rows, const Tree *tree) {
    if (epl_names_only(rows, tree, 0)) return true;
    const Tree *argument = epl_operand(tree, 0);
    return counts_events(tree) && epl_is_name(argument) && rows->scope.count > 0 &&
           scope_column_is_in(&rows->scope.columns[0], argument->path);
}

static Status check_call(const EplWindow *window, const Tree *tree, Error *error) {
    const TreeCall *call = &tree->call;
    uint32_t count = call->arguments.count + call->star;
    bool is_well_formed =
        counts_events(tree) ? count == 1 : !call->star && count <= 2 && count > is_prior(tree);
    if (!is_well_formed || call->distinct || call->filter)
        return fail(error, STATUS_SYNTAX, "%s is written %s(%svalue)", call->name, call->name,
                    counts_events(tree) ? "" : "distance, ");
    if (is_prior(tree) || window->keeps_order) return STATUS_OK;
    Status status =
        fail(error, STATUS_INVALID, "%s needs a window that keeps events in order", call->name);
    error_hint(error, "Those are time, length, the batches, ext_timed, keepall, sort and rank. "
                      "prior needs none.");
    return status;
}

static Status bind_distance(EplRows *rows, const Tree *tree, const Tree *written, LookCall *out) {
    Planner *planner = rows->planner;
    const Expr *distance;
    TRY(written ? epl_bind(rows, written, CLAUSE, &distance)
                : expr_constant(&planner->exprs, type_of(TYPE_INT),
                                value_integer(out->kind == LOOK_FROM_FRONT), &distance));
    if (!type_is_integer(distance->type))
        return fail(planner->error, STATUS_TYPE_MISMATCH, "the distance of %s must be an integer",
                    tree->call.name);
    if (!is_prior(tree))
        return plan_with_column(planner, &rows->scope.plan, distance, &out->offset_column);
    if (distance->kind != EXPR_CONSTANT || distance->constant.is_null ||
        distance->constant.integer < 0)
        return fail(planner->error, STATUS_INVALID,
                    "the distance of prior must be a constant that is not negative");
    out->distance = (uint64_t)distance->constant.integer;
    return STATUS_OK;
}

static Status bind_look(EplRows *rows, const EplWindow *window, const Tree *tree, LookCall *out) {
    TRY(check_call(window, tree, rows->planner->error));
    *out = (LookCall){LOOK_AT_COUNT, .label = tree->call.name};
    if (counts_events(tree)) return STATUS_OK;
    out->kind = name_equal(tree->call.name, "prev") ? LOOK_FROM_FRONT : LOOK_FROM_BACK;
    if (is_prior(tree)) out->kind = LOOK_AT_PRIOR;

    /* prev(value, 2) is prev(2, value). */
    TreeList arguments = tree->call.arguments;
    bool value_is_first = arguments.count == 1 || (arguments.items[1]->kind == TREE_LITERAL &&
                                                   arguments.items[0]->kind != TREE_LITERAL);
    const Expr *value;
    TRY(epl_bind(rows, arguments.items[!value_is_first], CLAUSE, &value));
    TRY(plan_with_column(rows->planner, &rows->scope.plan, value, &out->value_column));
    return bind_distance(rows, tree, epl_operand(tree, value_is_first), out);
}

Status epl_look_back(EplRows *rows, const EplWindow *window, TreeList calls) {
    Planner *planner = rows->planner;
    TreeList own = {0};
    for (uint32_t index = 0; index < calls.count; index++)
        if (is_about(rows, calls.items[index]))
            TRY(epl_list_add(planner, &own, calls.items[index]));
    if (own.count == 0) return STATUS_OK;
    LookCall *looks = arena_allocate(planner->arena, own.count, sizeof *looks);
    if (!looks) return fail_memory(planner->error);
    for (uint32_t index = 0; index < own.count; index++)
        TRY(error_locate(planner->error, own.items[index]->span,
                         bind_look(rows, window, own.items[index], &looks[index])));

    uint32_t first_result = rows->scope.plan->schema.count;
    LookBackPlan settings = {window->group_key, window->order, window->is_batch, looks, own.count};
    TRY(plan_look_back(planner, rows->scope.plan, settings, &rows->scope.plan));
    for (uint32_t index = 0; index < own.count; index++) {
        const Expr *result;
        TRY(plan_column(planner, rows->scope.plan, first_result + index, &result));
        TRY(epl_know(rows, own.items[index], result));
    }
    return STATUS_OK;
}
