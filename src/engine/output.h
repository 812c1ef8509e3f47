/* Where formatted rows gather on their way to the host or to a file. The queries that share an
 * output meet at its junction, so their rows interleave by tick, whatever the size of a batch. */
#pragma once

#include "connector/folder_sink.h"
#include "engine/engine.h"

struct Output {
    Engine *engine;
    Output *next;
    Operator *junction;
    Buffer bytes;
    RowWriter *current; /* the last to write, whose section is open */

    /* For a mapping, which is a tree of folders or else one file. */
    Relation *mapping;
    FolderSink *folders;
    FileSink *file;
    RowWriter *file_writer;
    size_t user_count;
};

MUST_USE Status output_open_results(Engine *engine, Output **out);

/* Opens a mapping's file, or joins those who have it open. */
MUST_USE Status output_open_file(Engine *engine, Relation *mapping, Output **out);

/* Closes a file when its last user has left. */
void output_leave(Output *output);
void output_free(Output *output);

/* These may hand bytes on, and fail if they are refused. */
MUST_USE Status output_write(Output *output, RowWriter *writer, const Batch *rows, Error *error);
MUST_USE Status output_write_section(Output *output, Bytes formatted, Error *error);
MUST_USE Status output_print(Output *output, const char *line, Error *error);
MUST_USE Status output_flush(Output *output, Error *error);

/* Ends a writer's last section. One that has written no rows gives its header if `is_complete`. */
void output_retire(Output *output, RowWriter *writer, bool is_complete);
