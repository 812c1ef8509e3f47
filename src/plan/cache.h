/* A cache is a materialized view that a query creates for itself, and shares with any other that
 * asks for the same. It is dropped once none reads it. */
#pragma once

#include <string.h>

#include "plan/relation.h"

#define CACHE_PREFIX "cache$"

static inline bool relation_is_cache(const Relation *relation) {
    return relation_is_materialized(relation) &&
           strncmp(relation->name, CACHE_PREFIX, strlen(CACHE_PREFIX)) == 0;
}
