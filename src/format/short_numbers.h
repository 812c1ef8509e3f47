/* Decodes many numbers at once, if they are as short as most are: at most eight characters, with no
 * exponent and no needless zero in front. Like the readers of quick.h, it decides nothing. */
#pragma once

#include "format/cells.h"

enum { SHORT_RUN_CELLS = 256 };

typedef struct {
    const Cells *cells;
    const uint32_t *records;
    size_t count;     /* at most SHORT_RUN_CELLS */
    bool are_doubles; /* or else integers, which all fit an INT */
    void *values;
    uint8_t *is_left; /* set to 1 for each cell that is not such a number, whose value is rubbish */
} ShortRun;

/* Returns how many cells are left. */
size_t short_numbers_decode(const ShortRun *run);
