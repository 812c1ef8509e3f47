/* A comparison is a bound if, with all terms moved to one side, it reads
 * `right time - left time + constant` against zero, or the negation of that. */
#include "plan/time_bounds.h"

#include "expr/coercion.h"
#include "plan/joining.h"

typedef struct {
    const Plan *join;
    int signs[SIDE_COUNT]; /* 0 until that side's time has been met */
    uint32_t columns[SIDE_COUNT];
    int64_t constant;
    bool has_months;
} Terms;

static bool add_column(Terms *terms, uint32_t column, int sign) {
    int side = column < left_width(terms->join) ? LEFT : RIGHT;
    if (side == RIGHT) column -= left_width(terms->join);
    if (terms->signs[side] || !follows_watermark(terms->join->inputs[side]->times[column]))
        return false;
    terms->signs[side] = sign;
    terms->columns[side] = column;
    return true;
}

static bool add_length(Terms *terms, const Expr *count, int64_t unit) {
    int64_t term;
    return count->kind == EXPR_CONSTANT && !count->constant.is_null &&
           !multiply_overflows_i64(count->constant.integer, unit, &term) &&
           !add_overflows_i64(terms->constant, term, &terms->constant);
}

/* The first two arguments of TIMESTAMPADD. */
static bool add_units(Terms *terms, const Expr *unit, const Expr *count, int sign) {
    static const struct {
        const char *name;
        int64_t length_us;
    } units[] = {
        {"microsecond", 1},        {"millisecond", US_PER_MILLISECOND},
        {"second", US_PER_SECOND}, {"minute", US_PER_MINUTE},
        {"hour", US_PER_HOUR},     {"day", US_PER_DAY},
        {"week", 7 * US_PER_DAY},
    };
    for (size_t index = 0; index < LENGTH(units); index++)
        if (name_matches(text_bytes(&unit->constant.text), units[index].name))
            return add_length(terms, count, sign * units[index].length_us);
    terms->has_months = true;
    return count->kind == EXPR_CONSTANT;
}

static bool add_terms(Terms *terms, const Expr *value, int sign) {
    if (type_physical(value->type) != PHYSICAL_I64 || value->type.kind == TYPE_DECIMAL)
        return false;
    value = without_coercion(value);
    if (value->kind == EXPR_COLUMN) return add_column(terms, value->column, sign);
    if (value->kind == EXPR_CONSTANT) {
        terms->has_months |= value->type.kind == TYPE_INTERVAL_MONTHS;
        return (value->type.kind >= TYPE_INTERVAL || type_is_integer(value->type)) &&
               add_length(terms, value, sign);
    }
    if (expr_is_call_of(value, "timestampadd"))
        return add_units(terms, value->arguments[0], value->arguments[1], sign) &&
               add_terms(terms, value->arguments[2], sign);
    bool subtracts = expr_is_call_of(value, "-");
    if ((!subtracts && !expr_is_call_of(value, "+")) || value->argument_count != 2) return false;
    return add_terms(terms, value->arguments[0], sign) &&
           add_terms(terms, value->arguments[1], subtracts ? -sign : sign);
}

typedef struct {
    uint32_t columns[SIDE_COUNT];
    int64_t least_gap;
    int64_t greatest_gap;
    bool has_months; /* so it is no bound after all */
} Bound;

/* Narrows `bound` by `low <= high`, or `low < high`. */
static bool add_comparison(const Plan *join, const Expr *low, const Expr *high, bool is_strict,
                           Bound *bound) {
    Terms terms = {.join = join}; /* of high - low */
    if (!add_terms(&terms, high, 1) || !add_terms(&terms, low, -1)) return false;
    if (terms.signs[LEFT] * terms.signs[RIGHT] != -1) return false;
    bound->has_months = terms.has_months;
    if (terms.has_months) return false;
    memcpy(bound->columns, terms.columns, sizeof bound->columns);
    if (terms.signs[RIGHT] > 0)
        bound->least_gap = saturating_subtract(is_strict, terms.constant);
    else
        bound->greatest_gap = saturating_subtract(terms.constant, is_strict);
    return true;
}

static bool read_bound(const Plan *join, const Expr *part, Bound *out) {
    *out = (Bound){.least_gap = INT64_MIN, .greatest_gap = INT64_MAX};
    if (part->kind != EXPR_CALL || part->argument_count != 2) return false;
    const Expr *a = part->arguments[0];
    const Expr *b = part->arguments[1];
    if (expr_is_call_of(part, "="))
        return add_comparison(join, a, b, false, out) && add_comparison(join, b, a, false, out);
    if (expr_is_call_of(part, "<") || expr_is_call_of(part, "<="))
        return add_comparison(join, a, b, expr_is_call_of(part, "<"), out);
    if (expr_is_call_of(part, ">") || expr_is_call_of(part, ">="))
        return add_comparison(join, b, a, expr_is_call_of(part, ">"), out);
    return false;
}

static bool bounds_same_times(const Plan *join, const Expr *part, const Bound *like, Bound *out) {
    return read_bound(join, part, out) &&
           memcmp(out->columns, like->columns, sizeof out->columns) == 0;
}

/* Narrows `bound` by every part that bounds the same times. Returns whether it then has both ends.
 */
static bool complete_bound(const Plan *join, Conjuncts parts, Bound *bound) {
    for (uint32_t index = 0; index < parts.count; index++) {
        Bound other;
        if (!bounds_same_times(join, parts.items[index], bound, &other)) continue;
        bound->least_gap = max_i64(bound->least_gap, other.least_gap);
        bound->greatest_gap = min_i64(bound->greatest_gap, other.greatest_gap);
    }
    return bound->least_gap != INT64_MIN && bound->greatest_gap != INT64_MAX;
}

static Status spell_out_between(Planner *planner, Conjuncts *parts) {
    Conjuncts spelled = {0};
    for (uint32_t index = 0; index < parts->count; index++) {
        const Expr *part = parts->items[index];
        if (expr_is_call_of(part, "between") && !expr_is_volatile(part)) {
            const Expr *const *arguments = part->arguments;
            TRY(expr_call(&planner->exprs, ">=", (const Expr *[]){arguments[0], arguments[1]}, 2,
                          &part));
            TRY(conjuncts_add(planner, &spelled, part));
            TRY(expr_call(&planner->exprs, "<=", (const Expr *[]){arguments[0], arguments[2]}, 2,
                          &part));
        }
        TRY(conjuncts_add(planner, &spelled, part));
    }
    *parts = spelled;
    return STATUS_OK;
}

/* Over endless input, such a join would keep every row, which is not what its author meant. */
static Status refuse_months(Planner *planner, const Plan *join, Conjuncts parts) {
    if (join->inputs[LEFT]->is_finite && join->inputs[RIGHT]->is_finite) return STATUS_OK;
    for (uint32_t index = 0; index < parts.count; index++) {
        Bound bound;
        if (!read_bound(join, parts.items[index], &bound) && bound.has_months)
            return fail(planner->error, STATUS_INVALID,
                        "a join's bound cannot be in months or years, which have no fixed length");
    }
    return STATUS_OK;
}

Status take_time_bounds(Planner *planner, Plan *join, Conjuncts *parts) {
    TRY(spell_out_between(planner, parts));
    Bound bound;
    uint32_t first = 0;
    while (first < parts->count &&
           !(read_bound(join, parts->items[first], &bound) && complete_bound(join, *parts, &bound)))
        first++;
    if (first == parts->count) return refuse_months(planner, join, *parts);

    JoinPlan *plan = &join->join;
    plan->has_times = true;
    memcpy(plan->time_columns, bound.columns, sizeof bound.columns);
    plan->least_gap = bound.least_gap;
    plan->greatest_gap = bound.greatest_gap;
    uint32_t kept = 0;
    for (uint32_t index = 0; index < parts->count; index++) {
        Bound other;
        const Expr *part = parts->items[index];
        bool is_also_key = expr_is_call_of(part, "=");
        if (is_also_key || !bounds_same_times(join, part, &bound, &other))
            parts->items[kept++] = part;
    }
    parts->count = kept;
    return STATUS_OK;
}
