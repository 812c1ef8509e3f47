"""The workloads, their generated input, and how each engine is told to read it."""

import contextlib
import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent / "build"
FORMATS = ("csv", "jsonl")
WORKLOADS = {
    "filter": ("bid",),
    "tumble": ("trade",),
    "hop": ("bid",),
    "join": ("auction", "bid"),
    "sliding": ("trade",),
}
SCHEMAS = {
    "auction": "id BIGINT, item_name VARCHAR, description VARCHAR, initial_bid BIGINT, "
    "reserve BIGINT, ts TIMESTAMP, expires TIMESTAMP, seller BIGINT, category BIGINT, "
    "extra VARCHAR",
    "bid": "auction BIGINT, bidder BIGINT, price BIGINT, channel VARCHAR, url VARCHAR, "
    "ts TIMESTAMP, extra VARCHAR",
    "lookup": "key BIGINT, value VARCHAR",
    "person": "id BIGINT, name VARCHAR, email_address VARCHAR, credit_card VARCHAR, "
    "city VARCHAR, state VARCHAR, ts TIMESTAMP, extra VARCHAR",
    "trade": "ts TIMESTAMP, symbol VARCHAR, price DOUBLE, volume BIGINT",
}
WATERMARK = "WATERMARK FOR ts AS ts - INTERVAL '4' SECOND"


@dataclass(frozen=True)
class Case:
    workload: str
    format: str

    def __str__(self) -> str:
        return f"{self.workload} {self.format}"

    def query(self, engine: str) -> str:
        path = HERE / "workloads" / f"{self.workload}.{engine}.sql"
        if engine == "flink" and not path.exists():
            return self.query("weir")
        return path.read_text(encoding="utf-8").rstrip().removesuffix(";")


@contextlib.contextmanager
def appearing_whole(path: Path) -> Iterator[Path]:
    """Yields a name to write to, and moves it to `path` only if the writing succeeds."""
    draft = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Data:
    """The generated files for one event count, each made on first use."""

    def __init__(self, cache: Path, generator: Path, events: int, density: int) -> None:
        self.generator = generator
        version = hashlib.sha256((HERE / "events.c").read_bytes()).hexdigest()[:12]
        self.events = events
        self.density = density
        self.folder = cache / f"events-{version}-{events}-{density}"
        self.folder.mkdir(exist_ok=True)

    def file(self, stream: str, format: str) -> Path:
        path = self.folder / f"{stream}.{format}"
        if not path.exists():
            with appearing_whole(path) as draft, draft.open("wb") as out:
                arguments = [stream, str(self.events), format, str(self.density)]
                subprocess.run([self.generator, *arguments], stdout=out, check=True)
                os.fsync(out.fileno())
        return path

    def file_without_header(self, stream: str, format: str) -> Path:
        if format != "csv":
            return self.file(stream, format)
        path = self.folder / f"{stream}.bare.csv"
        if not path.exists():
            with (
                self.file(stream, format).open("rb") as source,
                appearing_whole(path) as draft,
                draft.open("wb") as out,
            ):
                source.readline()
                shutil.copyfileobj(source, out)
                os.fsync(out.fileno())
        return path

    def count(self, case: Case) -> int:
        """How many events the case reads."""
        headers = 1 if case.format == "csv" else 0
        return sum(
            read_through(self.file(stream, case.format)) - headers
            for stream in WORKLOADS[case.workload]
        )


def read_through(path: Path) -> int:
    """Brings a file into the page cache and returns its number of lines."""
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b""))


def quoted(path: Path | str) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def weir_source(stream: str, path: Path, format: str) -> str:
    options = f"'path' = {quoted(path)}, 'format' = '{format}'"
    return f"CREATE MAPPING {stream} ({SCHEMAS[stream]}, {WATERMARK}) TYPE File OPTIONS ({options})"


def duckdb_source(stream: str, path: Path, format: str) -> str:
    columns = re.sub(r"(\w+) (\w+)", r"'\1': '\2'", SCHEMAS[stream])
    reader = {"csv": "read_csv", "jsonl": "read_ndjson"}[format]
    header = "header = true, " if format == "csv" else ""
    arguments = f"{quoted(path)}, {header}auto_detect = false, columns = {{{columns}}}"
    return f"CREATE VIEW {stream} AS FROM {reader}({arguments})"


def flink_source(stream: str, path: Path, format: str) -> str:
    columns = SCHEMAS[stream].replace("TIMESTAMP", "TIMESTAMP(3)").replace("VARCHAR", "STRING")
    reader = {"csv": "csv", "jsonl": "json"}[format]
    options = f"'connector' = 'filesystem', 'path' = {quoted(path)}, 'format' = '{reader}'"
    return f"CREATE TABLE {stream} ({columns}, {WATERMARK}) WITH ({options})"
