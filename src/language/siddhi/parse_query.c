/* A query: its input, its select clause, its rate and its output. */
#include "base/name.h"
#include "language/siddhi/parse.h"
#include "syntax/literal.h"

static Status add_item(Parser *parser, SiddhiItems *list, SiddhiItem item) {
    TRY(parser_check_width(parser, list->count));
    list->items = arena_extend(parser->arena, list->items, list->count, sizeof item);
    if (!list->items) return fail_memory(parser->error);
    list->items[list->count++] = item;
    return STATUS_OK;
}

static Name last_name(const Tree *path) { return path->path.items[path->path.count - 1]; }

/* ---- The select clause ---- */

static Status parse_selected(Parser *parser, SiddhiItems *out) {
    if (parser_accept(parser, "*")) return STATUS_OK;
    do {
        SiddhiItem item;
        TRY(parse_expression(parser, &item.value));
        if (parser_accept(parser, "AS"))
            TRY(parse_name(parser, "an attribute's name", &item.name));
        else if (item.value->kind == TREE_NAME)
            item.name = last_name(item.value);
        else
            return parser_unexpected(parser, "\"as\" and a name for the expression");
        TRY(add_item(parser, out, item));
    } while (parser_accept(parser, ","));
    return STATUS_OK;
}

static Status parse_attribute(Parser *parser, uint32_t count, const Tree **out) {
    TRY(parser_check_width(parser, count));
    TRY(parse_expression(parser, out));
    if ((*out)->kind == TREE_NAME) return STATUS_OK;
    return fail_at(parser->error, (*out)->span, STATUS_SYNTAX,
                   "group by and order by take attributes, not expressions");
}

static Status parse_group_by(Parser *parser, TreeList *out) {
    do {
        const Tree *attribute;
        TRY(parse_attribute(parser, out->count, &attribute));
        TRY(tree_list_add(parser, out, attribute));
    } while (parser_accept(parser, ","));
    return STATUS_OK;
}

static Status parse_order(Parser *parser, SortList *out) {
    do {
        SortItem item = {0};
        TRY(parse_attribute(parser, out->count, &item.value));
        item.descending = !parser_accept(parser, "ASC") && parser_accept(parser, "DESC");
        out->items = arena_extend(parser->arena, out->items, out->count, sizeof item);
        if (!out->items) return fail_memory(parser->error);
        out->items[out->count++] = item;
    } while (parser_accept(parser, ","));
    return STATUS_OK;
}

static Status parse_select(Parser *parser, SiddhiQuery *out) {
    if (!parser_accept(parser, "SELECT")) return STATUS_OK;
    TRY(parse_selected(parser, &out->selected));
    if (parser_accept(parser, "GROUP BY")) TRY(parse_group_by(parser, &out->group_by));
    if (parser_accept(parser, "HAVING")) TRY(parse_expression(parser, &out->having));
    if (parser_accept(parser, "ORDER BY")) TRY(parse_order(parser, &out->order));
    out->has_limit = parser_accept(parser, "LIMIT");
    if (out->has_limit) TRY(parse_count(parser, "a number of events", &out->limit));
    if (!parser_accept(parser, "OFFSET")) return STATUS_OK;
    return parse_count(parser, "a number of events", &out->offset);
}

/* ---- The rate ---- */

static SiddhiRateKind parse_rate_kind(Parser *parser) {
    if (parser_accept(parser, "FIRST")) return SIDDHI_RATE_FIRST;
    if (parser_accept(parser, "LAST")) return SIDDHI_RATE_LAST;
    if (parser_accept(parser, "SNAPSHOT")) return SIDDHI_RATE_SNAPSHOT;
    (void)parser_accept(parser, "ALL");
    return SIDDHI_RATE_ALL;
}

static Status parse_rate(Parser *parser, SiddhiRate *out) {
    if (!parser_accept(parser, "OUTPUT")) return STATUS_OK;
    out->kind = parse_rate_kind(parser);
    TRY(parser_expect(parser, "EVERY"));
    if (siddhi_at_time(parser)) return siddhi_parse_time(parser, &out->period);
    if (out->kind == SIDDHI_RATE_SNAPSHOT)
        return parser_unexpected(parser, "a time, such as 5 sec");
    size_t start = parser->token.offset;
    int64_t count;
    TRY(parse_count(parser, "a number of events or a time", &count));
    TRY(build_literal(parser, start, type_of(TYPE_BIGINT), value_integer(count), &out->period));
    out->counts_events = true;
    return parser_expect(parser, "EVENTS");
}

/* ---- The output ---- */

/* Also as Siddhi 2 spells them, with a hyphen. */
static bool accept_events(Parser *parser, SiddhiEvents *out) {
    static const char *const phrases[][2] = {
        [SIDDHI_CURRENT_EVENTS] = {"CURRENT EVENTS", "CURRENT - EVENTS"},
        [SIDDHI_EXPIRED_EVENTS] = {"EXPIRED EVENTS", "EXPIRED - EVENTS"},
        [SIDDHI_ALL_EVENTS] = {"ALL EVENTS", "ALL - EVENTS"},
    };
    for (size_t kind = 0; kind < LENGTH(phrases); kind++) {
        if (!parser_accept(parser, phrases[kind][0]) && !parser_accept(parser, phrases[kind][1]))
            continue;
        *out = (SiddhiEvents)kind;
        return true;
    }
    return parser_accept(parser, "EVENTS");
}

static Status parse_target(Parser *parser, bool may_name_events, SiddhiOutput *out) {
    TRY(siddhi_parse_stream(parser, &out->target));
    if (!may_name_events || !parser_accept(parser, "FOR") || accept_events(parser, &out->events))
        return STATUS_OK;
    return parser_unexpected(parser, "current events, expired events or all events");
}

static Status parse_assignments(Parser *parser, SiddhiOutput *out) {
    do {
        const Tree *attribute;
        SiddhiItem item;
        TRY(parse_column(parser, &attribute));
        NameList path = attribute->path;
        if (path.count > 2 ||
            (path.count == 2 && !name_equal(path.items[0].text, out->target.text)))
            return fail_at(parser->error, attribute->span, STATUS_SYNTAX,
                           "set can change only attributes of table \"%s\"", out->target.text);
        item.name = last_name(attribute);
        TRY(parser_expect(parser, "="));
        TRY(parse_expression(parser, &item.value));
        TRY(add_item(parser, &out->assignments, item));
    } while (parser_accept(parser, ","));
    return STATUS_OK;
}

static Status parse_table_change(Parser *parser, SiddhiAction action, SiddhiOutput *out) {
    out->action = action;
    TRY(parse_target(parser, true, out));
    if (action != SIDDHI_DELETE && parser_accept(parser, "SET"))
        TRY(parse_assignments(parser, out));
    TRY(parser_expect(parser, "ON"));
    return parse_expression(parser, &out->condition);
}

static Status parse_output(Parser *parser, SiddhiOutput *out) {
    if (parser_accept(parser, "DELETE")) return parse_table_change(parser, SIDDHI_DELETE, out);
    if (parser_accept(parser, "UPDATE OR INSERT INTO"))
        return parse_table_change(parser, SIDDHI_UPDATE_OR_INSERT, out);
    if (parser_accept(parser, "UPDATE")) return parse_table_change(parser, SIDDHI_UPDATE, out);
    if (parser_accept(parser, "INSERT")) {
        out->action = SIDDHI_INSERT;
        bool has_events = accept_events(parser, &out->events);
        TRY(parser_expect(parser, "INTO"));
        return parse_target(parser, !has_events, out);
    }
    if (parser_accept(parser, "RETURN")) (void)accept_events(parser, &out->events);
    return STATUS_OK;
}

Status siddhi_parse_query(Parser *parser, SiddhiQuery *out) {
    size_t start = parser->token.offset;
    TRY(parser_expect(parser, "FROM"));
    TRY(siddhi_parse_input(parser, out));
    TRY(parse_select(parser, out));
    TRY(parse_rate(parser, &out->rate));
    TRY(parse_output(parser, &out->output));
    if (parser_accept(parser, "PARTITION BY"))
        TRY(parse_name(parser, "the name of a partition", &out->partition_by));
    out->span = parser_span_from(parser, start);
    return STATUS_OK;
}
