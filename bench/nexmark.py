"""Checks the rows of the Nexmark queries against DuckDB's, and races the two. See README.md."""

import argparse
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from cases import HERE, duckdb_source, read_through
from large_reference import LargeReference, csv_files
from options import common_parser, exit_status
from race import figure
from reference import Failure
from track import Timing, Track

SCRIPTS = HERE / "nexmark"
QUERIES = tuple(f"q{number}" for number in range(23))
# q6 updates too, but has OVER on top of a rank, and OVER takes no changelog.
CHANGELOG_QUERIES = ("q4", "q9", "q15", "q16", "q17", "q18", "q19")
PARTITIONED_QUERY = "q10"
PARTITIONING = ", PARTITION_BY (day, minute), WRITE_PARTITION_COLUMNS"
STREAMS = ("person", "auction", "bid")
LOOKUP_KEYS = 10_000
# One thread reads a file from top to bottom, so this numbers its lines. They settle ties.
BIDS_IN_ORDER = "CREATE VIEW bid_in_order AS SELECT *, row_number() OVER () AS line FROM bid"
SCALE = 10
MOST_GROWTH = 13


@dataclass(frozen=True)
class Result:
    row_count: int
    weir: Timing
    duckdb: Timing


def query_text(path: Path) -> str:
    return path.read_text(encoding="utf-8").rstrip().removesuffix(";")


def remove(output: Path) -> None:
    if output.is_dir():
        shutil.rmtree(output)
    output.unlink(missing_ok=True)


def require_marked_complete(tree: Path) -> None:
    for path in csv_files(tree):
        if not path.with_name("_SUCCESS").exists():
            raise Failure(f"{path.parent.relative_to(tree)} is not marked as complete")


class NexmarkTrack(Track):
    """Its scratch folder has the input under the names that nexmark/sources.sql gives."""

    def __init__(self, options: argparse.Namespace, scratch: Path, events: int) -> None:
        super().__init__(options, scratch / str(events), events)
        self.scratch.mkdir()
        for stream in STREAMS:
            path = self.data.file(stream, "csv")
            read_through(path)
            (self.scratch / path.name).symlink_to(path)
        lookup = "".join(f"{key},{key}\n" for key in range(LOOKUP_KEYS))
        (self.scratch / "lookup.csv").write_text(f"key,value\n{lookup}")

    def run_duckdb(self, query: str) -> tuple[Timing, LargeReference]:
        own = SCRIPTS / "duckdb" / f"{query}.sql"
        output = self.scratch / "expected"
        sources = [
            duckdb_source(name, self.scratch / f"{name}.csv", "csv")
            for name in (*STREAMS, "lookup")
        ]
        columns: dict[str, str] = {}

        def run() -> Timing:
            remove(output)
            outcome = self.call(
                "duckdb",
                sources=[*sources, BIDS_IN_ORDER],
                query=query_text(own if own.exists() else SCRIPTS / own.name),
                output=str(output),
                layout=PARTITIONING if query == PARTITIONED_QUERY else "",
                memory=self.options.duckdb_memory,
            )
            columns.update(outcome["columns"])
            return Timing(outcome["seconds"], outcome["peak_kib"])

        return self.best(run), LargeReference(columns, output, self.scratch)

    def run_weir(self, query: str, reference: LargeReference) -> Timing:
        text = query_text(SCRIPTS / f"{query}.sql")
        if self.options.changes:
            text += "\nEMIT CHANGES"
        arguments = ["--clock", "manual", str(SCRIPTS / "sources.sql"), "-e", text]
        printed = self.scratch / "weir.csv"
        output = self.scratch / "archive" if query == PARTITIONED_QUERY else printed

        def run() -> Timing:
            remove(output)
            timing = self.time_weir(arguments, printed)
            reference.check(output)
            if query == PARTITIONED_QUERY:
                require_marked_complete(output)
            remove(output)  # or the disk would still be writing it during the next run
            return timing

        return self.best(run)

    def compare(self, query: str) -> Result:
        theirs, reference = self.run_duckdb(query)
        with reference.database:
            return Result(reference.row_count, self.run_weir(query, reference), theirs)


def print_heading(is_scaling: bool) -> None:
    line = f"{'query':<6}{'rows':>11}"
    line += "".join(f"{engine + ' s':>10}{'MiB':>7}" for engine in ("weir", "duckdb"))
    line += f"{'speed-up':>10}"
    if is_scaling:
        line += "".join(f"{engine + ' tenth s':>16}{'growth':>8}" for engine in ("weir", "duckdb"))
    print(line, flush=True)


def describe(result: Result) -> str:
    timings = (result.weir, result.duckdb)
    costs = "".join(f"{each.seconds:>10.2f}{each.peak_kib / 1024:>7,.0f}" for each in timings)
    speed_up = figure(result.duckdb.seconds / result.weir.seconds)
    return f"{result.row_count:>11,}{costs}{speed_up:>10}"


def judge_growth(small: Result, large: Result) -> tuple[str, bool]:
    ours = large.weir.seconds / small.weir.seconds
    theirs = large.duckdb.seconds / small.duckdb.seconds
    is_met = ours <= max(MOST_GROWTH, theirs)
    line = f"{small.weir.seconds:>16.3f}{ours:>8.1f}{small.duckdb.seconds:>16.3f}{theirs:>8.1f}"
    return line + ("" if is_met else "  GROWS TOO FAST"), is_met


def run_query(query: str, track: NexmarkTrack, tenth: NexmarkTrack | None) -> bool:
    try:
        result = track.compare(query)
        growth, is_met = judge_growth(tenth.compare(query), result) if tenth else ("", True)
    except Failure as failure:
        print(f"{query:<6}FAILED: {failure}", flush=True)
        return False
    print(f"{query:<6}{describe(result)}{growth}", flush=True)
    return is_met


def compete(options: argparse.Namespace, scratch: Path) -> bool:
    track = NexmarkTrack(options, scratch, options.events)
    tenth = NexmarkTrack(options, scratch, options.events // SCALE) if options.scaling else None
    print(f"core {track.cores}, best of {options.repeat}, data in {track.data.folder}")
    print_heading(options.scaling)
    passed = [query for query in options.only if run_query(query, track, tenth)]
    print(f"{len(passed)} of {len(options.only)} queries passed on {options.events:,} events")
    return len(passed) == len(options.only)


def parse_options() -> argparse.Namespace:
    parser = common_parser(__doc__, QUERIES, events=7_000_000, repeat=1)
    add = parser.add_argument
    add("--changes", action="store_true", help="run the updating queries under EMIT CHANGES")
    add("--scaling", action="store_true", help="compare with the time for a tenth of the events")
    parser.set_defaults(threads=1, python=sys.executable)
    options = parser.parse_args()
    if options.changes:
        options.only = [query for query in options.only if query in CHANGELOG_QUERIES]
        if not options.only:
            parser.error(f"--changes: choose from {','.join(CHANGELOG_QUERIES)}")
    return options


if __name__ == "__main__":
    sys.exit(exit_status(parse_options(), compete))
