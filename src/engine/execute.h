/* Carries out the statements of a script, and what its end implies. */
#pragma once

#include "engine/engine.h"

/* Stops at the first statement that fails, or that makes a query fail. */
MUST_USE Status execute_script(Engine *engine, Bytes text);

/* Feeds the streams that were given files, and reads the endless sources. */
MUST_USE Status execute_run(Engine *engine);

/* The same, and then closes every stream and table, each before those that it feeds. */
MUST_USE Status execute_finish(Engine *engine);
