/* A quick way through a record that has no known shape, as when keys come in any order. It takes
 * only flat objects of plain values, with at most a space after each colon and comma. */
#pragma once

#include "format/json_keys.h"
#include "format/json_records.h"

/* Fills the cells of the next record, which are empty, and returns the mark at its line feed. For
 * any other line it returns NULL, and may have filled some. */
const uint32_t *json_flat_match(const JsonRecords *records, JsonKeys *keys);
