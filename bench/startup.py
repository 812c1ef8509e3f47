"""Compares the time that Weir and sqlite3 take to start, answer SELECT 1 and exit."""

import argparse
import os
import statistics
import sys
import time

from cases import BUILD

DISCARD_OUTPUT = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]


def seconds_to_run(command: list[str]) -> float:
    start = time.perf_counter()
    child = os.posix_spawnp(command[0], command, os.environ, file_actions=DISCARD_OUTPUT)
    _, status = os.waitpid(child, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{command[0]} ended with status {os.waitstatus_to_exitcode(status)}")
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weir", default=str(BUILD / "weir"), metavar="BINARY")
    parser.add_argument("--runs", type=int, default=300, metavar="N")
    parser.add_argument("--at-most", type=float, default=3.0, metavar="RATIO")
    options = parser.parse_args()

    # Taking turns gives both the same share of whatever else the machine is doing.
    weir_times, sqlite_times = [], []
    for _ in range(options.runs):
        weir_times.append(seconds_to_run([options.weir, "run", "-e", "SELECT 1"]))
        sqlite_times.append(seconds_to_run(["sqlite3", ":memory:", "select 1"]))

    weir, sqlite = statistics.median(weir_times), statistics.median(sqlite_times)
    print(f"start-up, median of {options.runs}: weir {weir * 1000:.2f} ms, ", end="")
    print(f"sqlite3 {sqlite * 1000:.2f} ms, ratio {weir / sqlite:.2f}")
    return 0 if weir <= options.at_most * sqlite else 1


if __name__ == "__main__":
    sys.exit(main())
