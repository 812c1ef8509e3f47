/* The columns that each kind of node gives, and which of them still follow a watermark. */
#pragma once

#include "plan/plan.h"

typedef struct {
    Field *fields;
    TimeRole *times;
    uint32_t count;
} Columns;

void add_column(Columns *columns, const char *name, Type type, TimeRole time);

/* These append columns of an input. With `keeps_time`, they still follow their watermarks. */
void pass_column(Columns *columns, const Plan *input, uint32_t column, bool keeps_time);
void pass_all(Columns *columns, const Plan *input, bool keeps_time);

/* Appends the node's columns. It also corrects the properties that the node took from its inputs.
 */
void derive_columns(Plan *plan, Columns *columns);
