#include "engine/output.h"

enum { FLUSH_AT_BYTES = 64 << 10 };

/* Nothing is ever pushed to a junction: it only takes a turn, after every other operator. */
static const OperatorClass junction_class = {.size_bytes = sizeof(Operator)};

Status output_open_results(Engine *engine, Output **out) {
    Output *output = memory_zeroed(&engine->memory, 1, sizeof *output);
    if (!output) return fail_memory(&engine->error);
    *output = (Output){engine, engine->outputs, .bytes = buffer_in(&engine->memory)};
    *out = engine->outputs = output;
    TRY(graph_add(&engine->graph, (OperatorSetup){.class = &junction_class}, &output->junction,
                  &engine->error));
    graph_raise_rank(output->junction, UINT32_MAX);
    return STATUS_OK;
}

static Status open_file(Output *output, Relation *mapping) {
    Engine *engine = output->engine;
    WriterOptions writing;
    output->mapping = mapping;
    relation_retain(mapping);
    if (mapping->file.options.partition_by)
        return folder_sink_open(&engine->memory, &mapping->file.options, &mapping->file.columns,
                                &output->folders, &engine->error);
    TRY(file_sink_open(&engine->memory, &mapping->file.options, &mapping->file.columns,
                       &output->file, &writing, &engine->error));
    return writer_new(&engine->memory, &writing, &output->file_writer, &engine->error);
}

Status output_open_file(Engine *engine, Relation *mapping, Output **out) {
    Output *output = engine->outputs;
    while (output && output->mapping != mapping)
        output = output->next;
    if (!output) {
        Status status = output_open_results(engine, &output);
        if (status == STATUS_OK) status = open_file(output, mapping);
        if (status != STATUS_OK) {
            if (output) output_free(output);
            return status;
        }
    }
    output->user_count++;
    *out = output;
    return STATUS_OK;
}

void output_leave(Output *output) {
    if (--output->user_count == 0) output_free(output);
}

void output_free(Output *output) {
    Engine *engine = output->engine;
    Output **link = &engine->outputs;
    while (*link != output)
        link = &(*link)->next;
    *link = output->next;
    graph_remove(output->junction);
    writer_free(output->file_writer);
    folder_sink_free(output->folders);
    file_sink_free(output->file);
    relation_release(output->mapping);
    buffer_release(&output->bytes);
    memory_free(&engine->memory, output, sizeof *output);
}

static Status hand_on(Output *output, Bytes bytes, Error *error) {
    Engine *engine = output->engine;
    const Callbacks *callbacks = &engine->callbacks;
    if (output->file) return file_sink_write(output->file, bytes, error);
    if (!callbacks->output) return STATUS_OK;
    if (!engine->call.output_was_refused &&
        callbacks->output(callbacks->output_context, bytes.data, bytes.length) == 0)
        return STATUS_OK;
    engine->call.output_was_refused = true;
    return fail(error, STATUS_IO, "could not write the results");
}

static Status drain(Output *output, Error *error) {
    Status status = buffer_status(&output->bytes, error);
    if (status == STATUS_OK && output->bytes.length > 0)
        status = hand_on(output, buffer_bytes(&output->bytes), error);
    buffer_clear(&output->bytes);
    return status;
}

Status output_write(Output *output, RowWriter *writer, const Batch *rows, Error *error) {
    if (output->current && output->current != writer)
        writer_end_section(output->current, &output->bytes);
    output->current = writer;
    writer_write(writer, rows, &output->bytes);
    bool should_drain = output->bytes.failed || output->bytes.length >= FLUSH_AT_BYTES;
    return should_drain ? drain(output, error) : STATUS_OK;
}

Status output_write_section(Output *output, Bytes formatted, Error *error) {
    if (output->current) output_retire(output, output->current, false);
    buffer_append(&output->bytes, formatted.data, formatted.length);
    return drain(output, error);
}

Status output_print(Output *output, const char *line, Error *error) {
    if (output->current) writer_flush(output->current, &output->bytes);
    buffer_append_string(&output->bytes, line);
    buffer_append_char(&output->bytes, '\n');
    return drain(output, error);
}

Status output_flush(Output *output, Error *error) {
    if (output->folders) return folder_sink_flush(output->folders, error);
    if (output->current) writer_flush(output->current, &output->bytes);
    return drain(output, error);
}

void output_retire(Output *output, RowWriter *writer, bool is_complete) {
    if (output->current != writer && !is_complete) return;
    if (output->current && output->current != writer)
        writer_end_section(output->current, &output->bytes);
    writer_end_section(writer, &output->bytes);
    output->current = NULL;
}
