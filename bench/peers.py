"""Runs one job on DuckDB or Flink. The race starts this in a process of its own."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

from cases import quoted

LONG_RUN_SECONDS = 60  # a run this long is not repeated
FLINK_SETTINGS = {
    "execution.runtime-mode": "streaming",
    "pipeline.object-reuse": "true",
    "table.exec.mini-batch.enabled": "true",
    "table.exec.mini-batch.allow-latency": "2s",
    "table.exec.mini-batch.size": "50000",
    "table.optimizer.distinct-agg.split.enabled": "true",
    "table.local-time-zone": "UTC",
    "state.backend.type": "hashmap",
    "taskmanager.memory.managed.size": "512m",
    "jobmanager.bind-host": "127.0.0.1",
    "taskmanager.bind-host": "127.0.0.1",
    "rest.bind-address": "127.0.0.1",
}

Job = dict[str, Any]


def peak_kib(proc_status: str) -> int:
    return int(proc_status.split("VmHWM:")[1].split()[0])


def run_duckdb(job: Job) -> Job:
    import duckdb

    settings = {
        "threads": job["threads"],
        "memory_limit": job["memory"],
        "preserve_insertion_order": False,
        "autoinstall_known_extensions": False,
    }
    start = time.perf_counter()
    connection = duckdb.connect(config=settings)
    for statement in job["sources"]:
        connection.execute(statement)
    target = f"{quoted(job['output'])} (FORMAT csv, HEADER{job['layout']})"
    connection.execute(f"COPY ({job['query']}) TO {target}")
    seconds = time.perf_counter() - start
    peak = peak_kib(Path("/proc/self/status").read_text())
    columns = {
        name: kind for name, kind, *_ in connection.execute(f"DESCRIBE {job['query']}").fetchall()
    }
    return {"seconds": seconds, "peak_kib": peak, "columns": columns}


def run_flink(job: Job) -> Job:
    """Times the repeats that finish. They share a JVM, so later ones start with compiled code."""
    java_options = f'-Xmx{job["heap"]} -XX:+UseParallelGC -Djava.io.tmpdir="{Path.cwd()}"'
    os.environ["JAVA_TOOL_OPTIONS"] = java_options
    os.environ["FLINK_LOG_DIR"] = str(Path.cwd())
    from pyflink.java_gateway import get_gateway
    from pyflink.table import EnvironmentSettings, TableEnvironment

    times = []
    for output in job["outputs"]:
        tables = TableEnvironment.create(EnvironmentSettings.in_streaming_mode())
        for key, value in {**FLINK_SETTINGS, "parallelism.default": str(job["threads"])}.items():
            tables.get_config().set(key, value)
        for statement in job["sources"]:
            tables.execute_sql(statement)
        options = f"'connector' = 'filesystem', 'path' = {quoted(output)}, 'format' = 'csv'"
        submitted = tables.execute_sql(f"CREATE TABLE answer WITH ({options}) AS\n{job['query']}")
        ending = submitted.get_job_client().get_job_execution_result()
        deadline = time.monotonic() + job["limit"]
        while not ending.done() and time.monotonic() < deadline:
            time.sleep(0.25)
        if not ending.done():
            break
        times.append(ending.result().get_net_runtime() / 1000)
        if times[-1] > LONG_RUN_SECONDS:
            break
    java = get_gateway().jvm.java
    jvm_status = java.nio.file.Files.readString(java.io.File("/proc/self/status").toPath())
    return {"times": times, "peak_kib": peak_kib(jvm_status)}


def main(engine: str, exchange: Path) -> None:
    """Replaces the job in the file `exchange` with its outcome."""
    run = {"duckdb": run_duckdb, "flink": run_flink}[engine]
    exchange.write_text(json.dumps(run(json.loads(exchange.read_text()))))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
