"""Times each engine on one case."""

import argparse
import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cases import (
    HERE,
    WORKLOADS,
    Case,
    Data,
    appearing_whole,
    duckdb_source,
    flink_source,
    read_through,
    weir_source,
)
from peers import LONG_RUN_SECONDS, Job
from reference import Failure, Reference


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    peak_kib: int
    cut_off: bool = False  # stopped unfinished, so the true time is longer


Results = dict[str, Timing | None]  # by engine; None where it failed


class Track:
    """Runs engines on pinned cores and checks what they write."""

    def __init__(self, options: argparse.Namespace, scratch: Path, events: int) -> None:
        self.options = options
        self.scratch = scratch
        self.data = Data(options.cache, options.tools / "events", events, options.density)
        self.stopwatch = options.tools / "stopwatch"
        self.cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[-options.threads :]))

    def execute(self, command: list[str], output: Path) -> None:
        log = self.scratch / "stderr"
        with output.open("wb") as out, log.open("wb") as err:
            process = subprocess.Popen(
                ["taskset", "--cpu-list", self.cores, *command],
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                cwd=self.scratch,
                start_new_session=True,
            )
        try:
            status = process.wait(self.options.timeout)
        except subprocess.TimeoutExpired as error:
            raise Failure(f"still running after {self.options.timeout} s") from error
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        if status:
            lines = [
                line
                for line in log.read_text(errors="replace").splitlines()
                if not line.startswith("\t")
            ]
            raise Failure("\n    ".join([f"exit status {status}", *lines[-12:]]))

    def call(self, engine: str, **job: Any) -> Job:
        exchange = self.scratch / "job.json"
        exchange.write_text(json.dumps({**job, "threads": self.options.threads}))
        command = [self.options.python, str(HERE / "peers.py"), engine, str(exchange)]
        self.execute(command, self.scratch / "stdout")
        outcome: Job = json.loads(exchange.read_text())
        return outcome

    def time_weir(self, arguments: list[str], output: Path) -> Timing:
        report = self.scratch / "report"
        weir = [self.options.weir, "run", "--threads", str(self.options.threads), "--format", "csv"]
        self.execute([str(self.stopwatch), str(report), *weir, *arguments], output)
        seconds, peak = report.read_text().split()
        return Timing(float(seconds), int(peak))

    def sources(
        self, case: Case, declare: Callable[[str, Path, str], str], header: bool = True
    ) -> list[str]:
        statements = []
        for stream in WORKLOADS[case.workload]:
            path = (self.data.file if header else self.data.file_without_header)(
                stream, case.format
            )
            read_through(path)
            statements.append(declare(stream, path, case.format))
        return statements

    def best(self, run: Callable[[], Timing]) -> Timing:
        timings = [run()]
        while len(timings) < self.options.repeat and timings[-1].seconds <= LONG_RUN_SECONDS:
            timings.append(run())
        return min(timings)

    def duckdb(self, case: Case) -> tuple[Timing, Reference]:
        output = self.scratch / "duckdb.csv"
        job = {
            "sources": self.sources(case, duckdb_source),
            "query": case.query("duckdb"),
            "output": str(output),
            "layout": "",
        }
        columns: dict[str, str] = {}

        def run() -> Timing:
            output.unlink(missing_ok=True)
            outcome = self.call("duckdb", **job, memory=self.options.duckdb_memory)
            columns.update(outcome["columns"])
            return Timing(outcome["seconds"], outcome["peak_kib"])

        return self.best(run), Reference(columns, output)

    def flink(self, case: Case, reference: Reference) -> Timing:
        outputs = [tempfile.mkdtemp(dir=self.scratch) for _ in range(self.options.repeat)]
        outcome = self.call(
            "flink",
            sources=self.sources(case, flink_source, header=False),
            query=case.query("flink"),
            outputs=outputs,
            heap=self.options.flink_heap,
            limit=self.options.flink_limit,
        )
        if not outcome["times"]:
            return Timing(self.options.flink_limit, outcome["peak_kib"], cut_off=True)
        for output in outputs[: len(outcome["times"])]:
            reference.check(list(Path(output).glob("part-*")), header=False)
        return Timing(min(outcome["times"]), outcome["peak_kib"])

    def weir(self, case: Case, reference: Reference) -> Timing:
        script = self.data.folder / f"{case.workload}.{case.format}.sql"
        with appearing_whole(script) as draft:
            draft.write_text(
                "".join(
                    f"{text};\n" for text in [*self.sources(case, weir_source), case.query("weir")]
                )
            )
        output = self.scratch / "weir.csv"

        def run() -> Timing:
            timing = self.time_weir([str(script)], output)
            reference.check([output], header=True)
            return timing

        return self.best(run)

    def race(self, case: Case, engines: list[str]) -> Results:
        results: Results = dict.fromkeys(engines)
        try:
            results["duckdb"], reference = self.duckdb(case)
        except Failure as failure:
            print(f"{case}: duckdb: {failure}", file=sys.stderr)
            return results
        for engine, run in (("weir", self.weir), ("flink", self.flink)):
            if engine in engines:
                try:
                    results[engine] = run(case, reference)
                except Failure as failure:
                    print(f"{case}: {engine}: {failure}", file=sys.stderr)
        return results
