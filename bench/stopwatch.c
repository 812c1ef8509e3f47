/* Usage: stopwatch REPORT COMMAND...
 *
 * Runs a command, and writes its seconds and its peak memory in KiB to the file REPORT. A process
 * inherits the peak of the one that starts it, so the race starts Weir from this, not Python. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { EXIT_WRONG_CALL = 2, EXIT_NOT_RUN = 127, EXIT_SIGNAL_BASE = 128 };

static double now_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int complain_of(const char *path) {
    perror(path);
    return EXIT_NOT_RUN;
}

int main(int argc, char **argv) {
    if (argc < 3) return EXIT_WRONG_CALL;
    const char *report_path = argv[1];
    char **command = argv + 2;

    double start = now_seconds();
    pid_t child = fork();
    if (child == 0) execv(command[0], command);
    int status;
    struct rusage usage;
    if (child <= 0 || wait4(child, &status, 0, &usage) < 0) return complain_of(command[0]);
    double seconds = now_seconds() - start;

    FILE *report = fopen(report_path, "w");
    if (!report) return complain_of(report_path);
    fprintf(report, "%.9f %ld", seconds, usage.ru_maxrss);
    if (fclose(report) != 0) return complain_of(report_path);
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNAL_BASE + WTERMSIG(status);
}
