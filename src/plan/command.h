/* A statement, in whatever language, as the engine carries it out. It has been checked against the
 * catalog, and lives in the planner's arena. */
#pragma once

#include "plan/plan.h"

/* Each with the fields that it uses. */
typedef enum {
    COMMAND_END,           /* no statement is left */
    COMMAND_NOTHING,       /* as when IF EXISTS finds nothing */
    COMMAND_QUERY,         /* plan */
    COMMAND_INSERT,        /* plan, which has the columns of: relation */
    COMMAND_CREATE,        /* relation */
    COMMAND_DROP,          /* relation */
    COMMAND_CLOSE_STREAM,  /* relation */
    COMMAND_ADVANCE_CLOCK, /* time_us */
    COMMAND_SET,           /* name, text */
    COMMAND_PRINT,         /* text */
} CommandKind;

typedef struct {
    CommandKind kind;
    Span span;
    const Plan *plan;
    Relation *relation;
    const char *name;
    const char *text;
    int64_t time_us;
} Command;
