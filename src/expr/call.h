/* A call while it is being built, as a function's `bind` and `prepare` see it. */
#pragma once

#include "expr/function.h"

struct Call {
    ExprBuilder *builder;
    Error *error;
    const Function *function; /* `bind` may put one for these very types in its place */
    const Expr **arguments;
    uint32_t count;
    Type type;
    const void *prepared;
    const Expr *replacement; /* `bind` may set this, to be used instead of the call */
};

/* Starts a call on a copy of `arguments`, and checks nothing. */
MUST_USE Status call_init(Call *call, ExprBuilder *builder, const Function *function,
                          const Expr *const *arguments, uint32_t count);

/* Prepares a call whose types are settled, and folds it if it is constant. */
MUST_USE Status call_finish(Call *call, const Expr **out);

static inline Type call_type(const Call *call, uint32_t index) {
    return call->arguments[index]->type;
}

/* The argument's value if it is there, constant and not NULL; otherwise NULL. */
const Value *call_constant(const Call *call, uint32_t index);

/* Checks an argument against `parameter`, and converts it if that asks for it. */
MUST_USE Status call_require(Call *call, uint32_t index, Parameter parameter);

MUST_USE Status call_convert(Call *call, uint32_t index, Type type);

/* Converts the last argument, and each `step`th from `first`, to one type: that of the result. */
MUST_USE Status call_unify(Call *call, uint32_t first, uint32_t step);

/* Says that the function does not take arguments of these types. */
MUST_USE Status call_mismatch(const Call *call);

/* Keeps a copy of `data` as `prepared`. */
MUST_USE Status call_keep(Call *call, const void *data, size_t size_bytes);

/* A name in capitals, as messages show functions. Use it as `capitals(name).text`. */
Excerpt capitals(const char *name);
