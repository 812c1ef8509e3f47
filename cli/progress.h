/* One line on the terminal that says how a long run is going. */
#pragma once

#include <stdbool.h>

#include <weir/weir.h>

typedef struct {
    bool is_shown;
} Progress;

/* Its context is a Progress. */
weir_progress_callback progress_show;

/* To be called before anything else is written to the terminal. */
void progress_erase(Progress *progress);
