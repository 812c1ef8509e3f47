/* The tables sys.jobs, sys.operators and sys.sources. They store nothing: their rows are made from
 * the engine's counters whenever a query reads them. */
#pragma once

#include "engine/engine.h"

MUST_USE Status system_tables_declare(Engine *engine);

MUST_USE Status system_table_rows(Engine *engine, const Relation *table, RowBuffer *out);
