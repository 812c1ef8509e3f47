/* One window that statements share: a table without a key, kept by a job of the same name.
 *
 *   inserts, changes --> inbox of signed rows --> retain --> table --> readers
 *
 * To create one, declare the table, call plan_window_inbox(), put the result through plan_retain(),
 * and give that to plan_window_keeper(). From then on it is used like any table:
 *
 *   to insert     COMMAND_WRITE, which the engine sends to the inbox; each row is a change
 *   to change     plan_table_change()
 *   to follow     plan_follow_tables() of its scan: a changelog that begins with the present rows,
 *                 which `starts_silently` on the command keeps from causing output
 *   to look up    a join with MEET_AFTER_RIGHT, whose right side is that changelog
 */
#pragma once

#include "plan/command.h"
#include "plan/planner.h"

/* Makes a window of a table that has just been declared, and gives all that will be written to it.
 * A batch cannot give rows back, so it needs events: the window then refuses all but inserts. */
MUST_USE Status plan_window_inbox(Planner *planner, Relation *table, bool takes_retractions,
                                  const Plan **out);

/* Makes `out` create the window. `kept` begins with the table's columns. */
MUST_USE Status plan_window_keeper(Planner *planner, Relation *table, const Plan *kept,
                                   Command *out);
