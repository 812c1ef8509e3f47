/* Lists of result rows, expected or actual, and how two of them are compared. */
#pragma once

#include "json.h"
#include "text.h"

typedef struct {
    char *text;
    Json *json; /* NULL for a line that is not a JSON object, which matches only its own text */
} Row;

typedef struct {
    Row *items;
    size_t count;
} Rows;

void rows_add(Rows *rows, const char *text, size_t length);
void rows_release(Rows *rows);

/* Adds copies of `more`, except that a retraction removes the row that it takes back. One that
 * matches no row stays, so that it fails a comparison. */
void rows_add_net(Rows *rows, const Rows *more);

/* If they differ, appends a line for each row: - if it is missing, + if it was not expected. */
bool rows_match(const Rows *expected, const Rows *actual, bool ordered, Text *difference);
