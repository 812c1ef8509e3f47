/* What a node's rules use to say which columns it gives, and which still follow a watermark. */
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

/* Passes a side on. Of its times, only the bounds of the windows that `closer` closes are kept. */
void pass_window_bounds(Columns *columns, const Plan *input, uint32_t closer, Lane lane);

/* The three columns of a window over the time column `source`. */
void add_window_columns(Columns *columns, const WindowShape *shape, TimeRole source);

/* The clock of a node whose rows do not keep their places among the moves of an event clock. */
static inline Clock engine_clock(void) { return (Clock){.lane = LANE_CLOCK}; }

/* Parts of NodeRules that several kinds share. */
void derive_unchanged(Plan *plan, Columns *columns);
uint32_t count_one_column(const Plan *plan);
