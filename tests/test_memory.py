"""Memory levels off where something bounds it, and is explained where nothing does."""

from pathlib import Path

import pytest

from driver import Live, lines_of, mapping, rows, run, unread_bytes, wait_until, write

# Each key is seen once, and a thousand come in each second.
FRESH_KEYS = """
    CREATE VIEW fresh AS
    SELECT v AS ms, 'a key too long to be kept inline ' || v AS id FROM generate_series(1, {count});
    CREATE VIEW events AS SELECT * FROM IMPOSE_ORDER(fresh, ms, 0);"""
WINDOWS = [
    "TUMBLE(events, ms, 10000)",
    "HOP(events, ms, 5000, 10000)",
    "CUMULATE(events, ms, 5000, 10000)",
    "SESSION(TABLE events PARTITION BY id, ms, 10000)",
]
SLACK_KIB = 2048


def peak_kib_after(script: str) -> int:
    """A last query waits on standard input, so that the process is still there to be measured."""
    waiting = mapping("waiting", "v INT", "-", format="csv") + "SELECT v FROM waiting;"
    with Live(f"{script};\n.print measure\n{waiting}") as weir:
        weir.out.through("measure\n")
        return weir.peak_kib()


@pytest.mark.release_build
@pytest.mark.parametrize("window", WINDOWS, ids=lambda window: window.split("(")[0])
def test_dead_keys_are_freed(window):
    query = f"SELECT id FROM {window} GROUP BY window_start, window_end, id HAVING COUNT(*) > 1"
    few = peak_kib_after(FRESH_KEYS.format(count=200_000) + query)
    many = peak_kib_after(FRESH_KEYS.format(count=10_000_000) + query)
    assert many <= few + SLACK_KIB


@pytest.mark.release_build
@pytest.mark.parametrize(
    ("name", "header", "record"),
    [("t.csv", "ms,k\n", "{},key {}"), ("t.jsonl", "", '{{"ms":{},"k":"key {}"}}')],
)
def test_ten_times_the_file_takes_no_more_memory(name, header, record):
    script = mapping("t", "ms BIGINT, k VARCHAR, WATERMARK FOR ms AS ms - 4000", name)
    script += "SELECT k FROM TUMBLE(t, ms, 1000) GROUP BY window_end, k HAVING COUNT(*) = 0"
    peaks = []
    for count in (100_000, 1_000_000):
        write(name, header + lines_of(*(record.format(ms, ms % 997) for ms in range(count))))
        peaks.append(peak_kib_after(script))
    assert peaks[1] <= peaks[0] + SLACK_KIB
    assert peaks[1] < 64 * 1024


def test_explain_says_what_bounds_each_aggregate():
    stream = "CREATE STREAM s (id BIGINT, ts BIGINT, WATERMARK FOR ts AS ts); EXPLAIN "
    assert "nothing bounds it" in run(stream + "SELECT id, COUNT(*) FROM s GROUP BY id").out

    windowed = run(stream + "SELECT COUNT(*) FROM TUMBLE(s, ts, 10) GROUP BY window_end, id").out
    assert "until the watermark reaches" in windowed
    assert "nothing bounds it" not in windowed


def test_the_memory_limit_fails_the_query_and_names_the_operator():
    script = mapping("t", "id BIGINT", "-", format="csv")
    script += "SELECT id FROM t GROUP BY id HAVING COUNT(*) > 1"
    outcome = run(script, "--memory-limit", "8MiB", stdin=lines_of("id", *range(10**6)), status=1)
    assert "memory limit of 8" in outcome.err
    assert "aggregate by id" in outcome.err


def test_the_memory_limit_leaves_other_queries_running():
    script = mapping("t", "id BIGINT", "-", format="csv")
    script += "SELECT id FROM t GROUP BY id HAVING COUNT(*) > 1;"
    script += "SELECT id AS last FROM t WHERE id = 999999;"
    outcome = run(script, "--memory-limit", "8MiB", stdin=lines_of("id", *range(10**6)), status=1)
    assert outcome.lines[-1] == "999999"


def test_a_gap_in_time_costs_nothing():
    """Visiting the empty windows of this gap would take years."""
    write("t.csv", lines_of("ts", 1, 10**18))
    query = """
        SELECT window_start, COUNT(*)
        FROM HOP((SELECT * FROM IMPOSE_ORDER('t.csv', ts, 0)), ts, 10, 5) GROUP BY 1"""
    assert rows(query) == ["-5,1", "0,1", f"{10**18 - 5},1", f"{10**18},1"]


def bytes_read(pid: int) -> int:
    return int(Path(f"/proc/{pid}/io").read_text().split()[1])


@pytest.mark.release_build
def test_a_slow_reader_makes_the_source_wait():
    write("t.csv", "v\n" + f"{'x' * 99}\n" * 400_000)
    with Live("SELECT * FROM 't.csv'") as weir:
        wait_until(lambda: unread_bytes(weir.process.stdout) > 0 and weir.status("State") == "S")
        assert bytes_read(weir.process.pid) < Path("t.csv").stat().st_size / 4
        assert weir.peak_kib() < 16 * 1024
        assert len(weir.finish().lines) == 1 + 400_000
