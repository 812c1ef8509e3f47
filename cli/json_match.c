#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "json.h"

#define RELATIVE_TOLERANCE 1e-9
#define ABSOLUTE_TOLERANCE 1e-12

/* A timestamp in full. Each 0 stands for a digit. */
static const char TIMESTAMP_SHAPE[] = "0000-00-00 00:00:00.000000";

enum { DATE_END = 10, MINUTE_END = 16, SECOND_END = 19 };

static bool is_integer(const char *number) { return !strpbrk(number, ".eE"); }

static bool numbers_match(const char *expected, const char *actual) {
    if (strcmp(expected, actual) == 0) return true;
    double a = strtod(expected, NULL);
    double b = strtod(actual, NULL);
    if (is_integer(expected) && is_integer(actual)) return a == 0 && b == 0;
    if (!isfinite(a) || !isfinite(b)) return false;
    return fabs(a - b) <= fmax(RELATIVE_TOLERANCE * fmax(fabs(a), fabs(b)), ABSOLUTE_TOLERANCE);
}

/* Writes the text in the full shape, if it is a timestamp. */
static bool spell_timestamp(const char *text, char out[sizeof TIMESTAMP_SHAPE]) {
    memcpy(out, TIMESTAMP_SHAPE, sizeof TIMESTAMP_SHAPE);
    size_t at = 0;
    for (; out[at] && text[at] && text[at] != 'Z'; at++) {
        if (out[at] == '0' && isdigit((unsigned char)text[at]))
            out[at] = text[at];
        else if (text[at] != out[at] && !(at == DATE_END && text[at] == 'T'))
            return false;
    }
    if (at != MINUTE_END && at != SECOND_END && at <= SECOND_END + 1) return false;
    at += strspn(text + at, "0123456789");
    return text[at] == '\0' || strcmp(text + at, "Z") == 0;
}

static bool strings_match(const char *expected, const char *actual) {
    char a[sizeof TIMESTAMP_SHAPE];
    char b[sizeof TIMESTAMP_SHAPE];
    if (spell_timestamp(expected, a) && spell_timestamp(actual, b)) return strcmp(a, b) == 0;
    return strcmp(expected, actual) == 0;
}

static const Json *member(const Json *object, const char *name,
                          int compare(const char *, const char *)) {
    for (const Json *item = object->first; item; item = item->next)
        if (compare(item->name, name) == 0) return item;
    return NULL;
}

static size_t count_items(const Json *json) {
    size_t count = 0;
    for (const Json *item = json->first; item; item = item->next)
        count++;
    return count;
}

/* Inside a value of the type JSON, there is no tolerance. */
static bool identical(const Json *a, const Json *b) {
    if (!b || a->kind != b->kind || count_items(a) != count_items(b)) return false;
    if (a->text) return strcmp(a->text, b->text) == 0;
    const Json *other = b->first;
    for (const Json *item = a->first; item && other; item = item->next, other = other->next)
        if (!identical(item, item->name ? member(b, item->name, strcmp) : other)) return false;
    return true;
}

static bool values_match(const Json *expected, const Json *actual) {
    const Json *exact = expected->kind == JSON_OBJECT ? member(expected, "$exact", strcmp) : NULL;
    if (exact && exact->text && actual->kind == JSON_NUMBER)
        return strcmp(exact->text, actual->text) == 0;
    if (expected->kind != actual->kind) return false;
    if (expected->kind == JSON_NUMBER) return numbers_match(expected->text, actual->text);
    if (expected->kind == JSON_STRING) return strings_match(expected->text, actual->text);
    return identical(expected, actual);
}

bool json_row_retracts(const Json *row) {
    const Json *op = member(row, "$op", strcmp);
    return op && op->text && strcmp(op->text, "-") == 0;
}

static size_t count_columns(const Json *row) {
    return count_items(row) - (member(row, "$op", strcmp) != NULL);
}

bool json_columns_match(const Json *expected, const Json *actual) {
    if (count_columns(expected) != count_columns(actual)) return false;
    for (const Json *column = expected->first; column; column = column->next) {
        if (strcmp(column->name, "$op") == 0) continue;
        const Json *other = member(actual, column->name, strcasecmp);
        if (!other || !values_match(column, other)) return false;
    }
    return true;
}
