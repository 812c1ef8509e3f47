/* What input may not exceed. Each limit is refused by name where it is met. */
#pragma once

enum {
    MAX_STATEMENT_BYTES = 64 << 20,
    MAX_RECORD_BYTES = 64 << 20, /* also the longest text value */
    MAX_DEPTH = 256,             /* of SQL and of JSON */
    MAX_COLUMNS = 10000,
    MAX_WINDOW_STEPS = 1000000,
    MAX_SOURCES = 10000,    /* of one query */
    MAX_OPERATORS = 100000, /* of one query */
};
