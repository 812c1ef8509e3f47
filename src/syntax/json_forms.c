/* The functions of SQL/JSON, whose clauses become arguments. */
#include "syntax/call.h"
#include "syntax/expression.h"
#include "syntax/forms.h"
#include "syntax/literal.h"

/* ---- JSON_VALUE and JSON_QUERY ---- */

typedef struct {
    const char *phrase;
    const char *action;
} BehaviourName;

static const BehaviourName VALUE_BEHAVIOURS[] = {
    {"NULL", "null"},
    {"ERROR", "error"},
    {"DEFAULT", "default"},
    {0},
};

static const BehaviourName QUERY_BEHAVIOURS[] = {
    {"NULL", "null"}, {"ERROR", "error"}, {"EMPTY ARRAY", "array"}, {"EMPTY OBJECT", "object"}, {0},
};

typedef struct {
    const char *action;
    const Tree *fallback; /* after DEFAULT */
} Behaviour;

typedef struct {
    Behaviour on_empty;
    Behaviour on_error;
} Behaviours;

static const char *accept_action(Parser *parser, const BehaviourName *names) {
    for (; names->phrase; names++)
        if (parser_accept(parser, names->phrase)) return names->action;
    return NULL;
}

/* [behaviour ON EMPTY] [behaviour ON ERROR], in either order */
static Status parse_behaviours(Parser *parser, const BehaviourName *names, Behaviours *out) {
    *out = (Behaviours){.on_empty.action = "null", .on_error.action = "null"};
    for (int clause = 0; clause < 2; clause++) {
        Behaviour behaviour = {.action = accept_action(parser, names)};
        if (!behaviour.action) break;
        if (token_is(parser->previous, "DEFAULT"))
            TRY(parse_expression(parser, &behaviour.fallback));
        TRY(parser_expect(parser, "ON"));
        if (parser_accept(parser, "EMPTY"))
            out->on_empty = behaviour;
        else if (parser_accept(parser, "ERROR"))
            out->on_error = behaviour;
        else
            return parser_unexpected(parser, "EMPTY or ERROR");
    }
    return STATUS_OK;
}

static Status add_behaviour(Parser *parser, TreeList *arguments, Behaviour behaviour) {
    TRY(tree_list_add_string(parser, arguments, behaviour.action));
    if (!behaviour.fallback) return tree_list_add_null(parser, arguments);
    return tree_list_add(parser, arguments, behaviour.fallback);
}

static Status parse_json_and_path(Parser *parser, TreeList *arguments) {
    TRY(parse_argument(parser, arguments));
    TRY(parser_expect(parser, ","));
    return parse_argument(parser, arguments);
}

Status parse_json_value(Parser *parser, const Tree **out) {
    size_t start = form_open(parser);
    TreeList arguments = {0};
    TRY(parse_json_and_path(parser, &arguments));
    Type type = type_of(TYPE_VARCHAR);
    if (parser_accept(parser, "RETURNING")) TRY(parse_type(parser, &type));
    TRY(tree_list_add_literal(parser, &arguments, type, value_null()));
    Behaviours behaviours;
    TRY(parse_behaviours(parser, VALUE_BEHAVIOURS, &behaviours));
    TRY(add_behaviour(parser, &arguments, behaviours.on_empty));
    TRY(add_behaviour(parser, &arguments, behaviours.on_error));
    return form_close(parser, start, "json_value", arguments, out);
}

static Status parse_wrapper(Parser *parser, const char **wrapper) {
    *wrapper = "without";
    if (parser_accept(parser, "WITH CONDITIONAL"))
        *wrapper = "conditional";
    else if (parser_accept(parser, "WITH UNCONDITIONAL") || parser_accept(parser, "WITH"))
        *wrapper = "unconditional";
    else if (!parser_accept(parser, "WITHOUT"))
        return STATUS_OK;
    parser_accept(parser, "ARRAY");
    return parser_expect(parser, "WRAPPER");
}

Status parse_json_query(Parser *parser, const Tree **out) {
    size_t start = form_open(parser);
    TreeList arguments = {0};
    TRY(parse_json_and_path(parser, &arguments));
    const char *wrapper;
    TRY(parse_wrapper(parser, &wrapper));
    TRY(tree_list_add_string(parser, &arguments, wrapper));
    Behaviours behaviours;
    TRY(parse_behaviours(parser, QUERY_BEHAVIOURS, &behaviours));
    TRY(tree_list_add_string(parser, &arguments, behaviours.on_empty.action));
    TRY(tree_list_add_string(parser, &arguments, behaviours.on_error.action));
    return form_close(parser, start, "json_query", arguments, out);
}

/* ---- Constructors ---- */

/* KEY is a column's name if an operator or VALUE comes next. */
static bool at_keyword_key(const Parser *parser) {
    Token next = parser_peek(parser);
    if (!parser_at(parser, "KEY") || token_is(next, "VALUE")) return false;
    return next.kind != TOKEN_SYMBOL || token_is(next, "(");
}

/* [KEY] key {VALUE | :} value */
static Status parse_member(Parser *parser, TreeList *arguments) {
    if (at_keyword_key(parser)) parser_advance(parser);
    TRY(parse_argument(parser, arguments));
    if (!parser_accept(parser, ":")) TRY(parser_expect(parser, "VALUE"));
    return parse_argument(parser, arguments);
}

static Status parse_constructor(Parser *parser, const char *name, bool keeps_nulls,
                                Status parse_item(Parser *, TreeList *), const Tree **out) {
    size_t start = form_open(parser);
    TreeList items = {0};
    if (!parser_at(parser, ")") && !parser_at(parser, "NULL ON") &&
        !parser_at(parser, "ABSENT ON")) {
        do {
            TRY(parse_item(parser, &items));
        } while (parser_accept(parser, ","));
    }
    if (parser_accept(parser, "NULL ON NULL"))
        keeps_nulls = true;
    else if (parser_accept(parser, "ABSENT ON NULL"))
        keeps_nulls = false;

    TreeList arguments = {0};
    Value flag = value_boolean(keeps_nulls);
    TRY(tree_list_add_literal(parser, &arguments, type_of(TYPE_BOOLEAN), flag));
    for (uint32_t i = 0; i < items.count; i++)
        TRY(tree_list_add(parser, &arguments, items.items[i]));
    return form_close(parser, start, name, arguments, out);
}

Status parse_json_object(Parser *parser, const Tree **out) {
    return parse_constructor(parser, "json_object", true, parse_member, out);
}

Status parse_json_array(Parser *parser, const Tree **out) {
    return parse_constructor(parser, "json_array", false, parse_argument, out);
}

/* ---- Aggregates ---- */

Status parse_json_objectagg(Parser *parser, const Tree **out) {
    static const Refusal refusals[] = {
        {"ABSENT ON NULL", "ABSENT ON NULL in JSON_OBJECTAGG",
         "Add FILTER (WHERE value IS NOT NULL) after the call."},
        {0},
    };
    size_t start = form_open(parser);
    TreeCall call = {.name = "JSON_OBJECTAGG", .distinct = parser_accept(parser, "DISTINCT")};
    TRY(parse_member(parser, &call.arguments));
    TRY(parse_order_by(parser, &call.order));
    TRY(parser_refuse(parser, refusals));
    parser_accept(parser, "NULL ON NULL");
    return finish_call(parser, start, call, out);
}

Status parse_json_arrayagg(Parser *parser, const Tree **out) {
    static const Refusal refusals[] = {
        {"NULL ON NULL", "NULL ON NULL in JSON_ARRAYAGG", NULL},
        {0},
    };
    size_t start = form_open(parser);
    TreeCall call = {.name = "JSON_ARRAYAGG", .distinct = parser_accept(parser, "DISTINCT")};
    TRY(parse_argument(parser, &call.arguments));
    TRY(parse_order_by(parser, &call.order));
    TRY(parser_refuse(parser, refusals));
    parser_accept(parser, "ABSENT ON NULL");
    return finish_call(parser, start, call, out);
}
