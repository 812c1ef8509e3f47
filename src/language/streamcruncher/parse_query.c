/* SELECT and the set operators. As in SQL, INTERSECT binds tighter than the others, which group
 * from the left, and ORDER BY and LIMIT belong to the whole. */
#include "base/integer.h"
#include "language/streamcruncher/parse.h"
#include "syntax/call.h"
#include "syntax/literal.h"

static Status new_query(Parser *parser, RqlQuery **out) {
    *out = arena_zeroed(parser->arena, 1, sizeof **out);
    return *out ? STATUS_OK : fail_memory(parser->error);
}

/* FIRST N and LIMIT N mean the same, so with both the lesser counts. */
static Status read_limit(Parser *parser, SqlQuery *query) {
    int64_t limit;
    TRY(parse_count(parser, "a number of rows", &limit));
    query->limit = query->has_limit ? min_i64(query->limit, limit) : limit;
    query->has_limit = true;
    return STATUS_OK;
}

static Status refuse_after_alert(Parser *parser) {
    static const char *const clauses[] = {"GROUP BY", "HAVING", "ORDER BY", "UNION",
                                          "MINUS",    "EXCEPT", "INTERSECT"};
    for (size_t index = 0; index < LENGTH(clauses); index++)
        if (parser_at(parser, clauses[index]))
            return fail_at(parser->error, token_span(parser->token), STATUS_SYNTAX,
                           "an alert cannot have %s: only LIMIT may follow its WHERE",
                           clauses[index]);
    return STATUS_OK;
}

static Status read_clauses(Parser *parser, RqlQuery *query) {
    SqlSelect *select = &query->sql.select;
    TRY(parser_expect(parser, "SELECT"));
    if (parser_peek(parser).kind == TOKEN_NUMBER && parser_accept(parser, "FIRST"))
        TRY(read_limit(parser, &query->sql));
    select->distinct = !parser_accept(parser, "ALL") && parser_accept(parser, "DISTINCT");
    TRY(sql_read_items(parser, select));
    for (uint32_t index = 0; index < select->item_count; index++)
        rql_parser(parser)->statement->has_star |= select->items[index].value->kind == TREE_STAR;
    TRY(parser_expect(parser, "FROM"));
    TRY(rql_read_from(parser, query));
    if (parser_accept(parser, "WHERE")) TRY(parse_expression(parser, &select->where));
    if (query->alert) return refuse_after_alert(parser);
    if (parser_accept(parser, "GROUP BY")) TRY(parse_expressions(parser, &select->group_by));
    return parser_accept(parser, "HAVING") ? parse_expression(parser, &select->having) : STATUS_OK;
}

/* Ends a query that began at `start`, one level above all that was read since parser_enter(). */
static Status finish(Parser *parser, size_t start, RqlQuery *query) {
    query->sql.span = parser_span_from(parser, start);
    return parser_note_height(parser, parser->tallest + 1, token_span(parser->previous));
}

static Status read_select(Parser *parser, RqlQuery **out) {
    size_t start = parser->token.offset;
    uint32_t outer;
    TRY(parser_enter(parser, &outer));
    TRY(new_query(parser, out));
    TRY(read_clauses(parser, *out));
    TRY(finish(parser, start, *out));
    parser_leave(parser, outer);
    return STATUS_OK;
}

static Status combine(Parser *parser, RqlSetOperator set_operator, const RqlQuery *right,
                      RqlQuery **query) {
    const RqlQuery *left = *query;
    TRY(new_query(parser, query));
    **query = (RqlQuery){.sql.kind = SQL_QUERY_UNION, .set_operator = set_operator, left, right};
    return finish(parser, left->sql.span.offset, *query);
}

static Status read_intersection(Parser *parser, RqlQuery **out) {
    TRY(read_select(parser, out));
    while (parser_accept(parser, "INTERSECT")) {
        RqlQuery *right;
        TRY(read_select(parser, &right));
        TRY(combine(parser, RQL_INTERSECT, right, out));
    }
    return STATUS_OK;
}

static bool accept_set_operator(Parser *parser, RqlSetOperator *out) {
    *out = RQL_EXCEPT;
    if (parser_accept(parser, "MINUS") || parser_accept(parser, "EXCEPT")) return true;
    if (!parser_accept(parser, "UNION")) return false;
    *out = parser_accept(parser, "ALL") ? RQL_UNION_ALL : RQL_UNION;
    return true;
}

Status rql_read_query(Parser *parser, const RqlQuery **out) {
    RqlQuery *query;
    TRY(read_intersection(parser, &query));
    for (RqlSetOperator set_operator; accept_set_operator(parser, &set_operator);) {
        RqlQuery *right;
        TRY(read_intersection(parser, &right));
        TRY(combine(parser, set_operator, right, &query));
    }
    *out = query;
    uint32_t outer;
    TRY(parser_enter(parser, &outer));
    TRY(parse_order_by(parser, &query->sql.order));
    parser_leave(parser, outer);
    if (!parser_accept(parser, "LIMIT")) return STATUS_OK;
    TRY(read_limit(parser, &query->sql));
    if (!parser_accept(parser, "OFFSET")) return STATUS_OK;
    return parse_count(parser, "a number of rows", &query->sql.offset);
}
