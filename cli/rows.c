#include "rows.h"

#include <stdlib.h>
#include <string.h>

#include "report.h"

enum { MAX_ROWS_SHOWN = 20 };

void rows_add(Rows *rows, const char *text, size_t length) {
    Row row = {.text = must(strndup(text, length))};
    if (row.text[0] == '{') row.json = json_parse(row.text);
    bool is_full = (rows->count & (rows->count - 1)) == 0;
    if (is_full) rows->items = must(realloc(rows->items, (2 * rows->count + 1) * sizeof row));
    rows->items[rows->count++] = row;
}

static void row_release(Row *row) {
    free(row->text);
    json_free(row->json);
}

void rows_release(Rows *rows) {
    for (size_t i = 0; i < rows->count; i++)
        row_release(&rows->items[i]);
    free(rows->items);
    *rows = (Rows){0};
}

static bool take_back(Rows *rows, const Json *retraction) {
    for (size_t i = 0; i < rows->count; i++) {
        Row *row = &rows->items[i];
        if (!row->json || json_row_retracts(row->json)) continue;
        if (!json_columns_match(retraction, row->json)) continue;
        row_release(row);
        memmove(row, row + 1, (--rows->count - i) * sizeof *row);
        return true;
    }
    return false;
}

void rows_add_net(Rows *rows, const Rows *more) {
    for (size_t i = 0; i < more->count; i++) {
        const Row *row = &more->items[i];
        if (row->json && json_row_retracts(row->json) && take_back(rows, row->json)) continue;
        rows_add(rows, row->text, strlen(row->text));
    }
}

static bool row_matches(const Row *expected, const Row *actual) {
    if (!expected->json || !actual->json) return strcmp(expected->text, actual->text) == 0;
    return json_row_retracts(expected->json) == json_row_retracts(actual->json) &&
           json_columns_match(expected->json, actual->json);
}

/* Lists the rows that are not `paired`, or all if that is NULL. */
static void list_rows(const Rows *rows, const bool *paired, const char *mark, Text *out) {
    size_t shown = 0;
    for (size_t i = 0; i < rows->count && shown <= MAX_ROWS_SHOWN; i++) {
        if (paired && paired[i]) continue;
        text_append_string(out, mark);
        text_append_string(out, shown++ < MAX_ROWS_SHOWN ? rows->items[i].text : "...");
        text_append_string(out, "\n");
    }
}

static bool match_in_order(const Rows *expected, const Rows *actual) {
    if (expected->count != actual->count) return false;
    for (size_t i = 0; i < expected->count; i++)
        if (!row_matches(&expected->items[i], &actual->items[i])) return false;
    return true;
}

static size_t pair_rows(const Rows *expected, const Rows *actual, bool *found, bool *used) {
    size_t pairs = 0;
    for (size_t i = 0; i < expected->count; i++) {
        for (size_t j = 0; j < actual->count && !found[i]; j++) {
            if (used[j] || !row_matches(&expected->items[i], &actual->items[j])) continue;
            found[i] = true;
            used[j] = true;
            pairs++;
        }
    }
    return pairs;
}

bool rows_match(const Rows *expected, const Rows *actual, bool ordered, Text *difference) {
    if (match_in_order(expected, actual)) return true;
    bool *found = must(calloc(expected->count + actual->count + 1, sizeof *found));
    bool *used = found + expected->count;
    size_t pairs = pair_rows(expected, actual, found, used);
    bool same_rows = pairs == expected->count && pairs == actual->count;
    if (!same_rows) {
        list_rows(expected, found, "  - ", difference);
        list_rows(actual, used, "  + ", difference);
    } else if (ordered) {
        text_append_string(difference, "  the same rows, in another order:\n");
        list_rows(expected, NULL, "  - ", difference);
        list_rows(actual, NULL, "  + ", difference);
    }
    free(found);
    return same_rows && !ordered;
}
