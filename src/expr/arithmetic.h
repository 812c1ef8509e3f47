/* What arithmetic on numbers shares with arithmetic on times. */
#pragma once

#include "expr/function.h"

/* The `variant` of each operator. */
typedef enum { ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER } Arithmetic;

/* Binds an operator of which an operand is a time or an interval. */
MUST_USE Status time_arithmetic_bind(Call *call);
