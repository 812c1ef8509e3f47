#include "base/wakeup.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Moves a descriptor out of the places of the standard streams, which a host may have closed. */
static int make_private(int descriptor) {
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    if (moved >= 0) fcntl(moved, F_SETFL, O_NONBLOCK);
    return moved;
}

Status wakeup_init(Wakeup *wakeup, Error *error) {
    int *ends = wakeup->descriptors;
    atomic_init(&wakeup->is_raised, false);
    ends[0] = ends[1] = -1;
    if (pipe(ends) == 0) {
        ends[0] = make_private(ends[0]);
        ends[1] = make_private(ends[1]);
    }
    if (ends[0] >= 0 && ends[1] >= 0) return STATUS_OK;
    return fail(error, STATUS_IO, "could not create a pipe: %s", strerror(errno));
}

void wakeup_release(Wakeup *wakeup) {
    for (size_t end = 0; end < LENGTH(wakeup->descriptors); end++)
        if (wakeup->descriptors[end] > STDERR_FILENO) close(wakeup->descriptors[end]);
}

void wakeup_raise(Wakeup *wakeup) {
    int interrupted_errno = errno;
    atomic_store(&wakeup->is_raised, true);
    ssize_t written = write(wakeup->descriptors[1], "", 1);
    (void)written; /* a full pipe is readable already */
    errno = interrupted_errno;
}

void wakeup_lower(Wakeup *wakeup) {
    atomic_store(&wakeup->is_raised, false);
    char bytes[64];
    while (read(wakeup->descriptors[0], bytes, sizeof bytes) > 0)
        continue;
}
