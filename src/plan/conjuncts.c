#include "plan/conjuncts.h"

Status conjuncts_add(Planner *planner, Conjuncts *list, const Expr *condition) {
    if (expr_is_call_of(condition, "and")) {
        for (uint32_t index = 0; index < condition->argument_count; index++)
            TRY(conjuncts_add(planner, list, condition->arguments[index]));
        return STATUS_OK;
    }
    list->items = arena_extend(planner->arena, list->items, list->count, sizeof(Expr *));
    if (!list->items) return fail_memory(planner->error);
    list->items[list->count++] = condition;
    return STATUS_OK;
}

Status conjuncts_join(Planner *planner, Conjuncts list, const Expr **out) {
    if (list.count > 1) return expr_call(&planner->exprs, "and", list.items, list.count, out);
    *out = list.items[0];
    return STATUS_OK;
}

bool names_only(const Expr *value, uint32_t first, uint32_t last) {
    if (value->kind == EXPR_COLUMN) return value->column >= first && value->column < last;
    for (uint32_t index = 0; value->kind == EXPR_CALL && index < value->argument_count; index++)
        if (!names_only(value->arguments[index], first, last)) return false;
    return true;
}
