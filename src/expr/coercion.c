#include "expr/coercion.h"

#include "base/integer.h"
#include "expr/cast.h"
#include "value/decimal.h"

int type_whole_digits(Type type) {
    switch (type.kind) {
    case TYPE_TINYINT: return 3;
    case TYPE_SMALLINT: return 5;
    case TYPE_INT: return 10;
    case TYPE_BIGINT: return 19;
    default: return type.precision - type.scale;
    }
}

Type type_decimal_around(int whole_digits, int scale, bool is_bare) {
    int64_t precision = min_i64(max_i64(whole_digits + scale, 1), DECIMAL_MAX_DIGITS);
    Type type = type_decimal((int)precision, scale);
    type.is_bare = is_bare;
    return type;
}

Type decimal_type_for(const Expr *operand) {
    if (operand->type.kind == TYPE_DECIMAL) return operand->type;
    if (operand->kind != EXPR_CONSTANT) return type_decimal(type_whole_digits(operand->type), 0);
    int digits = 1;
    while (!decimal_fits(operand->constant.integer, digits))
        digits++;
    return type_decimal(digits, 0);
}

bool type_holds(Type type, int128 digits) {
    if (type.kind == TYPE_DECIMAL) return decimal_fits(digits, type.precision);
    int64_t greatest = type_integer_max(type);
    return digits <= greatest && digits >= -greatest - 1;
}

static Type common_decimal(Type a, Type b) {
    return type_decimal_around((int)max_i64(type_whole_digits(a), type_whole_digits(b)),
                               (int)max_i64(a.scale, b.scale), a.is_bare || b.is_bare);
}

bool type_common(Type a, Type b, Type *out) {
    if (b.kind == TYPE_NULL || type_equal(a, b))
        *out = a;
    else if (a.kind == TYPE_NULL)
        *out = b;
    else if (type_is_integer(a) && type_is_integer(b))
        *out = a.kind > b.kind ? a : b;
    else if (type_is_exact(a) && type_is_exact(b))
        *out = common_decimal(a, b);
    else if (type_is_number(a) && type_is_number(b))
        *out = type_of(TYPE_DOUBLE);
    else if (type_is_text(a) && type_is_text(b))
        *out = type_of(TYPE_VARCHAR);
    else if (type_is_instant(a) && type_is_instant(b))
        *out = type_of(TYPE_TIMESTAMP);
    else
        return false;
    return true;
}

bool common_type_add(CommonType *common, const Expr *expr) {
    if (is_string_literal(expr)) {
        common->has_literal = true;
        return true;
    }
    if (type_is_exact(expr->type))
        common->as_decimal = common_decimal(common->as_decimal, decimal_type_for(expr));
    return type_common(common->type, expr->type, &common->type);
}

Type common_type_result(const CommonType *common) {
    if (common->type.kind == TYPE_NULL && common->has_literal) return type_of(TYPE_VARCHAR);
    return common->type.kind == TYPE_DECIMAL ? common->as_decimal : common->type;
}

Status coerce(ExprBuilder *builder, const Expr *expr, Type type, const Expr **out) {
    if (!is_string_literal(expr) || is_always_null(expr) || type.kind == TYPE_VARCHAR)
        return cast_implicitly(builder, expr, type, out);
    Value value;
    TRY(cast_read_text(text_bytes(&expr->constant.text), type, &value, builder->error));
    return expr_constant(builder, type, value, out);
}

/* Converts one side of a comparison, unless that is needless or could overflow. */
static Status coerce_operand(ExprBuilder *builder, const Expr **operand, Type common) {
    Type type = (*operand)->type;
    if (type.kind == TYPE_NULL || is_string_literal(*operand))
        return coerce(builder, *operand, common, operand);
    bool may_overflow = common.kind == TYPE_DECIMAL &&
                        type_whole_digits(decimal_type_for(*operand)) > type_whole_digits(common);
    if (may_overflow || type_stored_alike(type, common)) return STATUS_OK;
    return coerce(builder, *operand, common, operand);
}

Status coerce_for_comparison(ExprBuilder *builder, const Expr **left, const Expr **right) {
    Type a = (*left)->type;
    Type b = (*right)->type;
    if (type_is_text(a) && type_is_text(b)) return STATUS_OK;
    CommonType common = {0};
    if (!common_type_add(&common, *left) || !common_type_add(&common, *right)) {
        Status status = fail(builder->error, STATUS_TYPE_MISMATCH, "cannot compare %s with %s",
                             type_name(a).text, type_name(b).text);
        error_hint(builder->error, "Convert one side with CAST(x AS type).");
        return status;
    }
    if (type_is_number(a) && type_is_number(b) && type_stored_alike(a, b)) return STATUS_OK;
    TRY(coerce_operand(builder, left, common_type_result(&common)));
    return coerce_operand(builder, right, common_type_result(&common));
}
