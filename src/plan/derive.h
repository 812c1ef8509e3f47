/* The columns that each kind of node gives, and which of them still follow a watermark. */
#pragma once

#include "plan/plan.h"

typedef struct {
    Field *fields;
    TimeRole *times;
    uint32_t count;
} Columns;

/* Appends the node's columns. It also corrects the properties that the node took from its inputs.
 */
void derive_columns(Plan *plan, Columns *columns);
