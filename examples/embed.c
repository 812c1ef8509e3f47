/* Weir inside a C program: declares a stream, feeds it, and prints each window as it closes.
 *
 * `make` builds it as build/examples/embed. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include <weir/weir.h>

static const char script[] =
    "CREATE STREAM clicks (ts TIMESTAMP, page VARCHAR, WATERMARK FOR ts AS ts);"
    "SELECT window_start, page, COUNT(*) AS clicks"
    "  FROM TUMBLE(clicks, ts, INTERVAL '1' MINUTE) GROUP BY window_start, page;"
    "INSERT INTO clicks VALUES"
    "  ('2024-03-01 09:00:05', '/home'), ('2024-03-01 09:00:40', '/home'),"
    "  ('2024-03-01 09:01:10', '/docs');";

static int write_results(void *file, const char *bytes, size_t length) {
    return fwrite(bytes, 1, length, file) == length ? 0 : -1;
}

int main(void) {
    weir_engine *engine;
    if (weir_open(&engine) != WEIR_OK) return 1;
    weir_on_output(engine, write_results, stdout);

    /* The third click closes the first window. Only the end of the stream closes the second. */
    bool succeeded =
        weir_exec(engine, script, strlen(script)) == WEIR_OK && weir_finish(engine) == WEIR_OK;
    if (!succeeded) fprintf(stderr, "error: %s\n", weir_error_message(engine));
    weir_close(engine);
    return succeeded ? 0 : 1;
}
