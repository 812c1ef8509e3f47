"""Races Weir against DuckDB and Flink, from input file to result file. See README.md."""

import argparse
import math
import os
import re
import sys
from pathlib import Path

from cases import FORMATS, WORKLOADS, Case
from options import common_parser, exit_status, positive, program, some_of
from track import Results, Track

PEERS = ("duckdb", "flink")

# ---- Report ----


def ratio(results: Results, peer: str) -> float:
    """Weir's speed as a multiple of the peer's, or 0 if either failed."""
    ours, theirs = results["weir"], results[peer]
    return theirs.seconds / ours.seconds if ours and theirs else 0.0


def figure(value: float) -> str:
    """Rounds down, so that a near miss never reads as a pass."""
    return f"{math.floor(value * 100) / 100:.2f}"


def compared_peers(engines: list[str]) -> list[str]:
    return [peer for peer in PEERS if peer in engines]


def print_heading(engines: list[str]) -> None:
    speeds = "".join(f"{engine + ' ev/s':>14}{'MiB':>7}" for engine in engines)
    ratios = "".join(f"{'weir/' + peer:>13}" for peer in compared_peers(engines))
    print(f"{'workload':<14}{'events':>12}{speeds}{ratios}", flush=True)


def print_row(case: Case, events: int, results: Results) -> None:
    cut_off = [engine for engine, timing in results.items() if timing and timing.cut_off]
    line = f"{case!s:<14}{events:>12,}"
    for engine, timing in results.items():
        if timing:
            speed = f"{'<' if engine in cut_off else ''}{events / timing.seconds:,.0f}"
            line += f"{speed:>14}{timing.peak_kib / 1024:>7,.0f}"
        else:
            line += f"{'FAILED':>14}{'':>7}"
    for peer in compared_peers(list(results)):
        line += f"{('>' if peer in cut_off else '') + figure(ratio(results, peer)):>13}"
    print(line, flush=True)


def judge(table: dict[Case, Results], required: dict[str, float]) -> bool:
    """Prints Weir's worst ratio to each required peer, the one furthest from its goal last."""
    verdicts = []
    for peer, goal in required.items():
        worst, where = min((ratio(results, peer), str(case)) for case, results in table.items())
        state = "met" if worst >= goal else "NOT MET"
        verdicts.append(
            (worst / goal, f"weir/{peer} >= {goal:g} {state}; worst is {where}: {figure(worst)}")
        )
    for _, line in sorted(verdicts, reverse=True):
        print(line)
    return all(share >= 1 for share, _ in verdicts)


# ---- Command line ----


def requirement(text: str) -> tuple[str, float]:
    peer, _, goal = text.partition("=")
    if peer not in PEERS or not re.fullmatch(r"\d*\.?\d+", goal) or not float(goal):
        raise argparse.ArgumentTypeError(
            "expected duckdb=RATIO or flink=RATIO, with a ratio above 0"
        )
    return peer, float(goal)


def parse_options() -> argparse.Namespace:
    parser = common_parser(__doc__, tuple(WORKLOADS), events=5_000_000, repeat=3)
    add = parser.add_argument
    add("--flink", action="store_true", help="race Flink too")
    add(
        "--python",
        type=program,
        default=sys.executable,
        metavar="PATH",
        help="a Python with duckdb and pyflink",
    )
    add("--threads", type=positive, default=1, metavar="N", help="cores for each engine")
    add(
        "--formats",
        type=some_of(FORMATS),
        default=",".join(FORMATS),
        metavar="NAMES",
        help="input formats",
    )
    add(
        "--require",
        type=requirement,
        action="append",
        default=[],
        metavar="PEER=RATIO",
        help="the ratio to reach",
    )
    add("--flink-heap", default="2g", metavar="SIZE", help="Flink's heap")
    add(
        "--flink-limit",
        type=positive,
        default=120,
        metavar="SECONDS",
        help="when to cut a Flink job off",
    )
    options = parser.parse_args()
    options.require = dict(options.require)
    options.flink |= "flink" in options.require
    if options.threads > len(os.sched_getaffinity(0)):
        parser.error(f"--threads: only {len(os.sched_getaffinity(0))} cores are available")
    return options


def compete(options: argparse.Namespace, scratch: Path) -> bool:
    engines = ["weir", "duckdb", "flink"] if options.flink else ["weir", "duckdb"]
    track = Track(options, scratch, options.events)
    print(f"cores {track.cores}, best of {options.repeat}, data in {track.data.folder}")
    print_heading(engines)
    table: dict[Case, Results] = {}
    for case in (Case(workload, format) for workload in options.only for format in options.formats):
        table[case] = track.race(case, engines)
        print_row(case, track.data.count(case), table[case])
    is_correct = all(all(results.values()) for results in table.values())
    return judge(table, options.require) and is_correct


if __name__ == "__main__":
    sys.exit(exit_status(parse_options(), compete))
