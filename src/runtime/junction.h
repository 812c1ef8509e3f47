/* Where the paths of one step meet: batches wait, and are then replayed in order of their ticks. */
#pragma once

#include "runtime/graph.h"

/* Keeps a copy of a decoded batch, and gives the edge's junction a turn. */
MUST_USE Status junction_hold(Edge *edge, const Batch *rows, Error *error);

/* Pushes on all that waits at `junction`. Within one tick, the rows of every edge come before the
 * moves or the end of any, and earlier edges before later ones. */
void junction_replay(Operator *junction, Step *step);
