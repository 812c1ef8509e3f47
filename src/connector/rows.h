/* Rows that are in memory already, such as a copy of a table's. */
#pragma once

#include "connector/source.h"
#include "value/row_buffer.h"

/* Takes the rows if it succeeds, and frees them as soon as they have been read. */
MUST_USE Status rows_source_open(RowBuffer *rows, Source **out, Error *error);
