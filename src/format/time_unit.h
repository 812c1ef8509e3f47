/* The units in which a timestamp may be written as a number since the epoch. */
#pragma once

#include "base/compiler.h"

typedef struct {
    const char *name;
    int64_t length_ns;
    int digits_to_microseconds; /* how far the point moves right */
} TimeUnit;

/* The longest first. */
static const TimeUnit time_units[] = {
    {"s", 1000000000, 6},
    {"ms", 1000000, 3},
    {"us", 1000, 0},
    {"ns", 1, -3},
};

/* `length_ns` is that of one of the units. */
static inline const TimeUnit *time_unit_of(int64_t length_ns) {
    const TimeUnit *unit = time_units;
    while (unit->length_ns != length_ns)
        unit++;
    return unit;
}
