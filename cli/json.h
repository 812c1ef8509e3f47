/* Rows of JSON lines, and the sense in which an expected one equals an actual one.
 *
 * Names match in any case. Numbers match by value: integers exactly, others to a relative 1e-9. An
 * expected {"$exact": "3.30"} matches only those digits. Timestamps match by value. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum { JSON_WORD, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT } JsonKind;

typedef struct Json {
    JsonKind kind;
    char *name;         /* if it is a member of an object */
    char *text;         /* a word or number as written, or a string's contents */
    struct Json *first; /* of an array's or object's items */
    struct Json *next;
} Json;

/* Returns NULL unless `text` is one JSON value. */
Json *json_parse(const char *text);
void json_free(Json *json);

/* A row is an object. Its "$op" says whether it is a retraction, and is not one of its columns. */
bool json_row_retracts(const Json *row);
bool json_columns_match(const Json *expected, const Json *actual);
