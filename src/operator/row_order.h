/* Ordering rows by the keys of an ORDER BY. */
#pragma once

#include "base/sort.h"
#include "plan/plan.h"

int sort_key_compare(const SortKey *key, Physical physical, const Value *a, const Value *b);

/* The indexes of the first `count` rows in order, and among equals in order of index. */
MUST_USE Status order_rows(SortOrder order, const Column *columns, uint32_t count, Arena *scratch,
                           uint32_t **out, Error *error);
