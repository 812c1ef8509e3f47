/* Reads sources and runs their steps, moves the clock, and sleeps when there is nothing to do.
 * A query that fails meanwhile is retired, and the others go on. These calls themselves fail only
 * if they are interrupted or cannot wait. */
#pragma once

#include "engine/engine.h"

/* Reads, in turn, each source of the query that will end. The query may be retired meanwhile. */
MUST_USE Status pump_finite_sources(Query *query);

/* Reads all endless sources for as long as some query wants one. */
MUST_USE Status pump_endless_sources(Engine *engine);

/* Sets the manual clock, stopping at each instant at which a timer or a generator is due. */
MUST_USE Status pump_clock_to(Engine *engine, int64_t time_us);

/* Ends a stream. */
void pump_close(Feed *stream);

/* Tells the queries that follow the clock what it reads. */
void pump_clock(Engine *engine);

/* Saves, rebuilds and restores every query, if the settings ask for that. */
void pump_check_restore(Engine *engine);
