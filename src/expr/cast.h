/* The parts of CAST that other functions need. */
#pragma once

#include "expr/expr.h"

/* Like CAST, but left out when the expression around it is printed. */
MUST_USE Status cast_implicitly(ExprBuilder *builder, const Expr *value, Type type,
                                const Expr **out);

/* Reads text as `type`, or fails with a message that shows the text. */
MUST_USE Status cast_read_text(Bytes text, Type type, Value *out, Error *error);

/* Converts a number to a numeric type, unless it does not fit. */
MUST_USE bool cast_number(Type from, const Value *value, Type to, Value *out);
