/* What follows FROM: sources and their joins, or an alert. */
#include "base/name.h"
#include "language/streamcruncher/parse.h"

int rql_find_source(const RqlQuery *query, const char *alias) {
    for (uint32_t index = 0; index < query->source_count; index++)
        if (query->sources[index].alias.text && name_equal(query->sources[index].alias.text, alias))
            return (int)index;
    return -1;
}

static Status add_source(Parser *parser, RqlQuery *query, RqlSource source) {
    if (source.alias.text && rql_find_source(query, source.alias.text) >= 0)
        return fail_at(parser->error, source.alias.span, STATUS_DUPLICATE,
                       "two sources are named \"%s\"", source.alias.text);
    query->sources =
        arena_extend(parser->arena, query->sources, query->source_count, sizeof source);
    if (!query->sources) return fail_memory(parser->error);
    query->sources[query->source_count++] = source;
    return parser_note_height(parser, parser->tallest + 1, source.span);
}

/* ---- Sources ---- */

static Status read_self(Parser *parser, RqlSource *source) {
    const RqlStatement *statement = rql_parser(parser)->statement;
    Name name;
    TRY(parse_name(parser, "the alias of a partition", &name));
    if (rql_parser(parser)->is_in_prefilter)
        return fail_at(parser->error, name.span, STATUS_INVALID,
                       "a subquery in a partition's WHERE can read only tables");
    source->kind = RQL_CHAIN;
    source->is_self = true;
    for (source->chain = statement->chain_count; source->chain-- > 0;) {
        if (!name_equal(statement->chains[source->chain].alias.text, name.text)) continue;
        parser_accept(parser, "AS");
        return parse_name(parser, "an alias", &source->alias);
    }
    return fail_at(parser->error, name.span, STATUS_UNDEFINED_OBJECT,
                   "self#%s names no partition that is declared before it", name.text);
}

static Status read_source_itself(Parser *parser, RqlSource *source) {
    if (parser_accept(parser, "SELF #")) return read_self(parser, source);
    if (parser_accept(parser, "(")) {
        source->kind = RQL_DERIVED;
        TRY(rql_read_query(parser, &source->query));
        TRY(parser_expect(parser, ")"));
        return parse_alias(parser, &source->alias);
    }
    TRY(parse_dotted_name(parser, "a stream or a table", &source->name));
    if (parser_at(parser, "(")) return rql_read_chain(parser, source->name, source);
    source->kind = RQL_TABLE;
    source->alias = source->name;
    return parse_alias(parser, &source->alias);
}

static Status read_source(Parser *parser, RqlSource *source) {
    size_t start = parser->token.offset;
    TRY(read_source_itself(parser, source));
    source->span = parser_span_from(parser, start);
    return STATUS_OK;
}

static bool accept_join(Parser *parser, SqlJoinKind *out) {
    *out = SQL_JOIN_LEFT;
    if (parser_accept(parser, "LEFT OUTER JOIN") || parser_accept(parser, "LEFT JOIN")) return true;
    *out = SQL_JOIN_RIGHT;
    if (parser_accept(parser, "RIGHT OUTER JOIN") || parser_accept(parser, "RIGHT JOIN"))
        return true;
    *out = SQL_JOIN_INNER;
    return parser_accept(parser, "INNER JOIN") || parser_accept(parser, "JOIN");
}

static Status read_sources(Parser *parser, RqlQuery *query) {
    do {
        RqlSource first = {0};
        TRY(read_source(parser, &first));
        TRY(add_source(parser, query, first));
        for (SqlJoinKind join; accept_join(parser, &join);) {
            RqlSource joined = {.join = join};
            TRY(read_source(parser, &joined));
            TRY(parser_expect(parser, "ON"));
            TRY(parse_expression(parser, &joined.on));
            TRY(add_source(parser, query, joined));
        }
    } while (parser_accept(parser, ","));
    return STATUS_OK;
}

/* ---- Alerts ---- */

static Status check_alert_column(const RqlAlert *alert, const RqlAlertColumn *column,
                                 Error *error) {
    for (uint32_t index = 0; index < alert->column_count; index++) {
        const RqlAlertColumn *other = &alert->columns[index];
        if (name_equal(other->alias.text, column->alias.text))
            return fail_at(error, column->alias.span, STATUS_DUPLICATE,
                           "the alert has two columns named \"%s\"", column->alias.text);
        if (name_equal(other->source.text, column->source.text) &&
            name_equal(other->column.text, column->column.text))
            return fail_at(error, column->column.span, STATUS_DUPLICATE,
                           "the alert lists column \"%s.%s\" twice", column->source.text,
                           column->column.text);
    }
    return STATUS_OK;
}

static Status read_alert_column(Parser *parser, RqlAlert *alert) {
    RqlAlertColumn column;
    TRY(parser_check_width(parser, alert->column_count));
    TRY(parse_name(parser, "the alias of a source", &column.source));
    TRY(parser_expect(parser, "."));
    TRY(parse_name(parser, "a column name", &column.column));
    TRY(parser_expect(parser, "AS"));
    TRY(parse_name(parser, "an alias", &column.alias));
    TRY(check_alert_column(alert, &column, parser->error));
    alert->columns =
        arena_extend(parser->arena, alert->columns, alert->column_count, sizeof column);
    if (!alert->columns) return fail_memory(parser->error);
    alert->columns[alert->column_count++] = column;
    return STATUS_OK;
}

static Status check_alert_size(Parser *parser, uint32_t count, const char *what) {
    if (count < MAX_CORRELATED) return STATUS_OK;
    return fail_at(parser->error, token_span(parser->token), STATUS_LIMIT,
                   "too many %s in an alert (limit %d)", what, MAX_CORRELATED);
}

static Status read_correlated_source(Parser *parser, RqlQuery *query) {
    RqlSource source = {0};
    Name stream;
    TRY(check_alert_size(parser, query->source_count, "sources"));
    TRY(parse_dotted_name(parser, "a stream", &stream));
    TRY(rql_read_chain(parser, stream, &source));
    source.span = parser_span_from(parser, stream.span.offset);
    TRY(parser_expect(parser, "CORRELATE ON"));
    TRY(parse_name(parser, "a column name", &source.name));
    return add_source(parser, query, source);
}

/* Adds a source to `*side`, which is one of the pattern's two. */
static Status read_member(Parser *parser, const RqlQuery *query, const Presence *pattern,
                          uint64_t *side) {
    Name name;
    TRY(parse_name(parser, "the alias of a source", &name));
    int source = rql_find_source(query, name.text);
    if (source < 0)
        return fail_at(parser->error, name.span, STATUS_UNDEFINED_OBJECT,
                       "\"%s\" is not a source of this alert", name.text);
    if ((pattern->present | pattern->absent) >> source & 1)
        return fail_at(parser->error, name.span, STATUS_DUPLICATE, "PRESENT names \"%s\" twice",
                       name.text);
    *side |= UINT64_C(1) << source;
    return STATUS_OK;
}

static Status read_pattern(Parser *parser, const RqlQuery *query, RqlAlert *alert) {
    Presence pattern = {0};
    TRY(check_alert_size(parser, alert->pattern_count, "patterns"));
    TRY(parser_expect(parser, "PRESENT ("));
    TRY(read_member(parser, query, &pattern, &pattern.present));
    TRY(parser_expect(parser, "AND"));
    do {
        uint64_t *side = parser_accept(parser, "NOT") ? &pattern.absent : &pattern.present;
        TRY(read_member(parser, query, &pattern, side));
    } while (parser_accept(parser, "AND"));
    alert->patterns =
        arena_extend(parser->arena, alert->patterns, alert->pattern_count, sizeof pattern);
    if (!alert->patterns) return fail_memory(parser->error);
    alert->patterns[alert->pattern_count++] = pattern;
    return parser_expect(parser, ")");
}

static Status read_alert(Parser *parser, RqlQuery *query) {
    RqlAlert *alert = arena_zeroed(parser->arena, 1, sizeof *alert);
    if (!alert) return fail_memory(parser->error);
    query->alert = alert;
    do {
        TRY(read_alert_column(parser, alert));
    } while (parser_accept(parser, ","));
    TRY(parser_expect(parser, "USING"));
    do {
        TRY(read_correlated_source(parser, query));
    } while (parser_accept(parser, ","));
    if (query->source_count < 2) return parser_unexpected(parser, "a comma and a second source");
    TRY(parser_expect(parser, "WHEN"));
    do {
        TRY(read_pattern(parser, query, alert));
    } while (parser_accept(parser, "OR"));
    return STATUS_OK;
}

Status rql_read_from(Parser *parser, RqlQuery *query) {
    /* Without a qualified column after it, ALERT is the name of a stream or a table. */
    bool is_qualified = token_is(parser_token_after(parser, parser_peek(parser)), ".");
    return is_qualified && parser_accept(parser, "ALERT") ? read_alert(parser, query)
                                                          : read_sources(parser, query);
}
