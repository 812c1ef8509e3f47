/* LISTAGG, JSON_ARRAYAGG and JSON_OBJECTAGG, which write each row onto the end of a text. */
#include "aggregate/aggregate.h"
#include "base/limits.h"
#include "value/json_text.h"

typedef struct {
    Buffer items; /* without any brackets; its `memory` is set by the first row */
} List;

static bool has_rows(const List *list) { return list->items.memory != NULL; }

static const char *brackets_of(const Aggregate *aggregate) {
    if (aggregate->function == &AGGREGATE_JSON_ARRAYAGG) return "[]";
    return aggregate->function == &AGGREGATE_JSON_OBJECTAGG ? "{}" : "";
}

static void append_item(const Aggregate *aggregate, const Column *columns, uint32_t row,
                        Buffer *out) {
    Value first = column_get(&columns[0], row);
    if (aggregate->function == &AGGREGATE_LISTAGG) {
        Bytes text = text_bytes(&first.text);
        buffer_append(out, text.data, text.length);
        return;
    }
    json_print_value(aggregate->arguments[0]->type, &first, out);
    if (aggregate->argument_count == 1) return;
    Value second = column_get(&columns[1], row);
    buffer_append_char(out, ':');
    json_print_value(aggregate->arguments[1]->type, &second, out);
}

static Status list_add(const MethodContext *context, const MethodRows *rows, Error *error) {
    Bytes separator = context->aggregate->separator;
    for (uint32_t row = 0; row < rows->count; row++) {
        List *list = method_state(rows, row);
        /* One that is already too long can only fail when it is read. */
        if (!list || list->items.length > MAX_RECORD_BYTES) continue;
        if (has_rows(list))
            buffer_append(&list->items, separator.data, separator.length);
        else
            list->items = buffer_in(context->memory);
        append_item(context->aggregate, rows->columns, row, &list->items);
        TRY(buffer_status(&list->items, error));
    }
    return STATUS_OK;
}

static Status list_value(const MethodContext *context, const void *state, Arena *scratch,
                         Value *out, Error *error) {
    const List *list = state;
    *out = value_null();
    if (!has_rows(list)) return STATUS_OK;
    Bytes items = buffer_bytes(&list->items);
    Bytes brackets = bytes_of(brackets_of(context->aggregate));
    size_t length = items.length + brackets.length;
    if (length > MAX_RECORD_BYTES)
        return fail(error, STATUS_OVERFLOW, "the text is too long (limit %d MiB)",
                    MAX_RECORD_BYTES >> 20);

    char *text = arena_allocate(scratch, length, 1);
    if (!text) return fail_memory(error);
    memcpy(text + brackets.length / 2, items.data, items.length);
    if (brackets.length > 0) {
        text[0] = brackets.data[0];
        text[length - 1] = brackets.data[1];
    }
    *out = value_text((Bytes){text, length});
    return STATUS_OK;
}

static void list_save(const MethodContext *context, const void *state, Buffer *out) {
    (void)context;
    const List *list = state;
    write_u8(out, has_rows(list));
    if (has_rows(list)) write_bytes(out, buffer_bytes(&list->items));
}

static Status list_restore(const MethodContext *context, void *state, Reader *in, Error *error) {
    List *list = state;
    if (!read_u8(in)) return STATUS_OK;
    Bytes items = read_bytes(in);
    list->items = buffer_in(context->memory);
    buffer_append(&list->items, items.data, items.length);
    return buffer_status(&list->items, error);
}

static void list_release(const MethodContext *context, void *state) {
    (void)context;
    List *list = state;
    buffer_release(&list->items);
}

static const Method LIST = {
    .state_bytes = sizeof(List),
    .grows = true,
    .add = list_add,
    .value = list_value,
    .save = list_save,
    .restore = list_restore,
    .release = list_release,
};

static Status make_first_text(ExprBuilder *builder, Aggregate *aggregate) {
    return expr_cast(builder, aggregate->arguments[0], type_of(TYPE_VARCHAR), CAST_EXPLICIT,
                     &aggregate->arguments[0]);
}

static Status bind_listagg(ExprBuilder *builder, const AggregateRequest *request,
                           Aggregate *aggregate) {
    aggregate->type = type_of(TYPE_VARCHAR);
    aggregate->method = &LIST;
    aggregate->separator = bytes_of(",");
    aggregate->argument_count = 1;
    if (request->argument_count == 2) {
        const Expr *separator = request->arguments[1];
        if (separator->kind != EXPR_CONSTANT || !type_is_text(separator->type) ||
            separator->constant.is_null)
            return fail(builder->error, STATUS_INVALID,
                        "the separator of LISTAGG must be a constant string");
        aggregate->separator = text_bytes(&separator->constant.text);
    }
    return make_first_text(builder, aggregate);
}

static Status bind_array(ExprBuilder *builder, const AggregateRequest *request,
                         Aggregate *aggregate) {
    (void)builder;
    (void)request;
    aggregate->type = type_of(TYPE_JSON);
    aggregate->method = &LIST;
    aggregate->separator = bytes_of(",");
    return STATUS_OK;
}

static Status bind_object(ExprBuilder *builder, const AggregateRequest *request,
                          Aggregate *aggregate) {
    TRY(bind_array(builder, request, aggregate));
    return make_first_text(builder, aggregate);
}

const AggregateFunction AGGREGATE_LISTAGG = {"LISTAGG", 1, 2, bind_listagg, .follows_order = true};

const AggregateFunction AGGREGATE_JSON_ARRAYAGG = {
    "JSON_ARRAYAGG", 1, 1, bind_array, .follows_order = true,
};

const AggregateFunction AGGREGATE_JSON_OBJECTAGG = {
    "JSON_OBJECTAGG", 2, 2, bind_object, .follows_order = true, .takes_null_last = true,
};
