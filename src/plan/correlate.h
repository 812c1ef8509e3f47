/* Watches which of several windows hold each key, and gives an event when a pattern of presence and
 * absence fires. The input is the union of the windows' changelogs.
 *
 * A key has one flag for each source, which any arrival sets and any departure clears. A tick's
 * departures are taken before its arrivals. A pattern with no absent source fires when its last
 * flag is set. Any other is armed by an arrival after which it matches, disarmed by one after which
 * it does not, and fires at the next departure. Either fires again only once all of its flags have
 * been clear. */
#pragma once

#include "plan/planner.h"

enum { MAX_CORRELATED = 64 }; /* sources, and patterns */

/* Each has one bit for each source. */
typedef struct {
    uint64_t present;
    uint64_t absent;
} Presence;

/* A column of the output: from the latest arrival of a source that is present, and else NULL. */
typedef struct {
    uint32_t source;
    uint32_t column;
} CorrelatedColumn;

typedef struct CorrelatePlan {
    uint32_t key_column;    /* NULL is a key like any other */
    uint32_t source_column; /* a BIGINT below `source_count` */
    uint32_t source_count;
    const Presence *patterns;
    uint32_t pattern_count;
    const CorrelatedColumn *outputs;
    uint32_t output_count;
} CorrelatePlan;

MUST_USE Status plan_correlate(Planner *planner, const Plan *input, CorrelatePlan settings,
                               const Plan **out);
