/* Counting, for other functions that fall back on it. */
#pragma once

#include "aggregate/aggregate.h"

/* The exact number of distinct values. */
extern const Method COUNT_VALUES;
