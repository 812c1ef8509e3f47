/* What the functions that pick one row share. The first argument, or else arrival, decides which
 * row that is, the earlier of two equals wins, and the result is the row's last argument. */
#pragma once

#include "aggregate/aggregate.h"

/* Keeps only the best row so far. It serves any type, and one argument or two. */
extern const Method PICK_FROM_ONE, PICK_FROM_TWO;

/* Keeps every row, for when the best may be taken back. */
extern const Method PICK_FROM_ALL;
