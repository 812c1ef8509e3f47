/* A flag that a signal handler or another thread can raise, and that a sleeping poll() sees. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"

typedef struct {
    atomic_bool is_raised;
    int descriptors[2]; /* the first is readable while it is raised */
} Wakeup;

MUST_USE Status wakeup_init(Wakeup *wakeup, Error *error);
void wakeup_release(Wakeup *wakeup);

void wakeup_raise(Wakeup *wakeup);
void wakeup_lower(Wakeup *wakeup);

static inline bool wakeup_is_raised(Wakeup *wakeup) {
    return atomic_load_explicit(&wakeup->is_raised, memory_order_relaxed);
}
