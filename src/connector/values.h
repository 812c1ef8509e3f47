/* A list of rows written in a statement. A cell is evaluated when it is decoded, so one that is
 * wrong is a bad value like any other. */
#pragma once

#include "connector/source.h"
#include "expr/expr.h"

typedef struct {
    const Expr *const *cells; /* row by row; they name no column, and each has its column's type */
    uint32_t width;
    uint32_t row_count;
} ValueList;

/* Borrows the list and its columns. Its rows are placed after `before`, whose name may be NULL. */
MUST_USE Status values_source_open(Memory *memory, ValueList list, Schema schema, Place before,
                                   uint64_t random_seed, Source **out, Error *error);
