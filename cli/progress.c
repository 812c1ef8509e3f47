#include "progress.h"

#include <stdio.h>

enum { US_PER_SECOND = 1000000 };

#define CLEAR_LINE "\r\x1b[K"

static void print_amount(double amount, const char *unit) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    size_t step = 0;
    for (; amount >= 1000 && step + 1 < sizeof prefixes / sizeof prefixes[0]; step++)
        amount /= 1000;
    fprintf(stderr, "%.*f%s%s", step > 0, amount, prefixes[step], unit);
}

void progress_show(void *context, const weir_progress *now) {
    Progress *progress = context;
    if (now->elapsed_us < US_PER_SECOND) return;
    double seconds = (double)now->elapsed_us / US_PER_SECOND;
    fputs(CLEAR_LINE, stderr);
    if (now->total_bytes > 0 && now->bytes <= now->total_bytes)
        fprintf(stderr, "%3.0f%%  ", 100 * (double)now->bytes / (double)now->total_bytes);
    print_amount((double)now->events, " events  ");
    print_amount((double)now->events / seconds, "/s  ");
    fprintf(stderr, "%.0f s", seconds);
    fflush(stderr);
    progress->is_shown = true;
}

void progress_erase(Progress *progress) {
    if (!progress->is_shown) return;
    fputs(CLEAR_LINE, stderr);
    fflush(stderr);
    progress->is_shown = false;
}
