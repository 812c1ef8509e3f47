/* For an operator that answers one batch with several, each with its share of the progress. */
#pragma once

#include "value/batch.h"

/* Hands `piece` those of the moves left in `progress` that come before a row with `tick`. */
static inline void share_progress_before(Batch *progress, Tick tick, Batch *piece) {
    piece->moves = progress->moves;
    piece->move_count = batch_moves_before(progress, tick);
    piece->ends = false;
    if (piece->move_count == 0) return;
    progress->moves += piece->move_count;
    progress->move_count -= piece->move_count;
}

/* Hands the last piece all that is left. */
static inline void share_all_progress(const Batch *progress, Batch *piece) {
    piece->moves = progress->moves;
    piece->move_count = progress->move_count;
    piece->ends = progress->ends;
}
