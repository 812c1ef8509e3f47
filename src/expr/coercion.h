/* The conversions that SQL makes without being asked, and the types that they lead to. */
#pragma once

#include "expr/expr.h"

static inline bool is_string_literal(const Expr *expr) {
    return expr->kind == EXPR_CONSTANT && expr->type.kind == TYPE_VARCHAR;
}

static inline bool is_always_null(const Expr *expr) {
    return expr->type.kind == TYPE_NULL || (expr->kind == EXPR_CONSTANT && expr->constant.is_null);
}

static inline bool type_is_exact(Type type) {
    return type_is_integer(type) || type.kind == TYPE_DECIMAL;
}

static inline bool type_is_instant(Type type) {
    return type.kind == TYPE_DATE || type.kind == TYPE_TIMESTAMP;
}

static inline bool type_is_interval(Type type) {
    return type.kind == TYPE_INTERVAL || type.kind == TYPE_INTERVAL_MONTHS;
}

/* For two types that have a common one: whether equal values have equal bits. */
static inline bool type_stored_alike(Type a, Type b) {
    return type_physical(a) == type_physical(b) && a.scale == b.scale;
}

/* How many digits an integer or a decimal can have before its point. */
int type_whole_digits(Type type);

/* The DECIMAL with these digits around its point, or with as many before it as there may be. */
Type type_decimal_around(int whole_digits, int scale, bool is_bare);

/* The narrowest DECIMAL for an exact operand. An integer constant takes only its own digits, so
 * that `price * 2` is not needlessly wide. */
Type decimal_type_for(const Expr *operand);

/* Whether an integer or decimal type has room for these digits. */
bool type_holds(Type type, int128 digits);

/* Finds the one type of several expressions. String literals follow the others. Start from zero. */
typedef struct {
    Type type;
    Type as_decimal;
    bool has_literal;
} CommonType;

/* Returns false if the expression has no type in common with those before it. */
bool common_type_add(CommonType *common, const Expr *expr);
Type common_type_result(const CommonType *common);

/* Converts to a type that the caller knows to be within reach. A string literal is read at once,
 * so a malformed one fails here. */
MUST_USE Status coerce(ExprBuilder *builder, const Expr *expr, Type type, const Expr **out);

/* What the user wrote, without any conversion that coerce() put around it. */
static inline const Expr *without_coercion(const Expr *expr) {
    while (expr_is_call_of(expr, "implicit_cast"))
        expr = expr->arguments[0];
    return expr;
}

/* Readies two operands to be compared. Afterwards they are stored alike, unless they are decimals
 * whose common type would need more than 38 digits. */
MUST_USE Status coerce_for_comparison(ExprBuilder *builder, const Expr **left, const Expr **right);
