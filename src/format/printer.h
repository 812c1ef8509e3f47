/* Prints the values of one column that is not text. The routine for its type is chosen once. */
#pragma once

#include "value/column.h"
#include "value/print.h"

typedef struct Printer Printer;

struct Printer {
    /* Prints a value that is not NULL into PRINT_MAX_BYTES, and returns its end. NULL for text. */
    char *(*print)(Printer *self, const void *values, size_t row, char *out);
    Type type;

    /* The day of the last timestamp, and its date followed by a space or a T. */
    int64_t day_us;
    char date[16];
};

Printer printer_for(Type type, char time_separator);
