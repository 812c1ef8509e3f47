/* Changes to a table, or to a named window, that events set off. Each event probes the table as it
 * stands, by key if the condition equates one, and what it finds is written back in one change.
 *
 *   delete              CHANGE_DELETE
 *   update or insert    CHANGE_UPDATE, CHANGE_INSERT
 */
#pragma once

#include "plan/command.h"
#include "plan/planner.h"

typedef enum { CHANGE_UPDATE, CHANGE_DELETE, CHANGE_INSERT } ChangeKind;

/* Each row that an event matches takes the first update or delete that fits. An event that matches
 * none takes the first insert that fits. */
typedef struct {
    ChangeKind kind;
    const Expr *condition; /* may be NULL */
    /* One for each column of the table, which is converted to its type. Where there is none, an
     * update leaves the column as it is, and an insert makes it NULL. Unused by a delete. */
    const Expr *const *values;
} ChangeBranch;

/* Expressions name the columns of the events and then those of the table, as in plan_pairs(). */
typedef struct {
    const Plan *events; /* each sees what those before it have done, even within a tick */
    Relation *table;
    const Expr *condition; /* may be NULL */
    const ChangeBranch *branches;
    uint32_t branch_count;
} TableChange;

/* Sets all that `out` needs to be a COMMAND_WRITE. */
MUST_USE Status plan_table_change(Planner *planner, const TableChange *change, Command *out);
