/* What the files of the parser share. */
#pragma once

#include "language/sql/parse.h"
#include "language/streamcruncher/query.h"

/* Every Parser that reads a statement with RQL_GRAMMAR is the first field of one of these. */
typedef struct {
    Parser base;
    RqlStatement *statement;
    bool is_in_prefilter;
} RqlParser;

static inline RqlParser *rql_parser(Parser *parser) { return (RqlParser *)parser; }

/* grammar.c */
extern const Grammar RQL_GRAMMAR;

/* parse_query.c */
MUST_USE Status rql_read_query(Parser *parser, const RqlQuery **out);

/* parse_source.c: what follows FROM. */
MUST_USE Status rql_read_from(Parser *parser, RqlQuery *query);

/* parse_partition.c: the partitions and the alias after a stream's name. */
MUST_USE Status rql_read_chain(Parser *parser, Name stream, RqlSource *out);
