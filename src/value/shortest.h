/* The shortest decimal that reads back as a given double. */
#pragma once

#include "base/compiler.h"

/* digits × 10^exponent. The digits do not end in zero. */
typedef struct {
    uint64_t digits;
    int exponent;
} ShortDecimal;

/* `real` is finite and greater than zero. Of several equally short, the result is the nearest. */
ShortDecimal shortest_decimal(double real);
