"""Compressed files, globs, folders and file sinks."""

import gzip
import subprocess
from pathlib import Path

import pytest

from driver import lines_of, mapping, rows, run, write

MANY = lines_of("v", *range(100_000))
TOTAL = ["100000,4999950000"]


def zstd(content: bytes, *options: str) -> bytes:
    return subprocess.run(["zstd", *options], input=content, capture_output=True, check=True).stdout


COMPRESS = {"gz": gzip.compress, "zst": zstd}
DECOMPRESS = {"gz": gzip.decompress, "zst": lambda content: zstd(content, "--decompress")}
each_codec = pytest.mark.parametrize("extension", COMPRESS)


@each_codec
def test_compressed_input_is_read_from_a_file_or_a_pipe(extension):
    content = COMPRESS[extension](MANY.encode())
    write(f"t.csv.{extension}", content)
    assert rows(f"SELECT COUNT(*), SUM(v) FROM 't.csv.{extension}'") == TOTAL
    assert rows("SELECT COUNT(*), SUM(v) FROM '-' EMIT FINAL", stdin=content) == TOTAL


@each_codec
def test_compressed_files_may_be_joined_end_to_end(extension):
    parts = [COMPRESS[extension](part) for part in (b'{"v":1}\n{"v"', b":2}\n")]
    write(f"t.jsonl.{extension}", b"".join(parts))
    assert rows(f"SELECT v FROM 't.jsonl.{extension}'") == ["1", "2"]


@each_codec
def test_compressed_input_that_is_cut_short_fails_after_its_whole_rows(extension):
    content = COMPRESS[extension](MANY.encode())
    write(f"t.csv.{extension}", content[: len(content) * 3 // 4])
    outcome = run(mapping("t", "v INT", f"t.csv.{extension}") + "SELECT v FROM t", status=1)
    assert f"t.csv.{extension}" in outcome.err
    assert len(outcome.lines) > 1000
    assert MANY.startswith(outcome.out)


def test_a_glob_reads_its_files_in_name_order_each_by_its_own_header():
    write("logs/b.csv", lines_of("k,v", "second,2"))
    write("logs/a.csv", lines_of("v,k", "1,first"))
    write("logs/c.txt", "not data")
    assert rows("SELECT k, v FROM 'logs/*.csv'") == ["first,1", "second,2"]


def test_a_folder_may_mix_formats_and_hides_dot_files():
    write("logs/1.csv", lines_of("v", 1))
    write("logs/2.jsonl.gz", gzip.compress(b'{"v":2}\n'))
    write("logs/.3.csv", lines_of("v", 3))
    assert rows(mapping("t", "v INT", "logs") + "SELECT v FROM t") == ["1", "2"]
    assert rows(mapping("t", "v INT", "logs", glob="*.gz") + "SELECT v FROM t") == ["2"]


def test_a_bad_record_is_placed_in_its_own_file():
    write("logs/1.csv", lines_of("v", 1, 2, 3))
    write("logs/2.csv", lines_of("v", "four"))
    outcome = run(mapping("t", "v INT", "logs") + "SELECT v FROM t", status=1)
    assert outcome.lines[1:] == ["1", "2", "3"]
    assert "logs/2.csv:2" in outcome.err


def test_a_glob_without_files_is_an_error_unless_that_is_allowed():
    assert "logs/*.csv" in run("SELECT * FROM 'logs/*.csv'", status=1).err
    allowed = mapping("t", "v INT", "logs/*.csv", ignoreFileNotFound="true")
    assert rows(allowed + "SELECT COUNT(*) FROM t") == ["0"]


def test_a_declared_column_must_be_in_the_header():
    write("t.csv", lines_of("price", 1))
    assert "prise" in run(mapping("t", "prise INT", "t.csv") + "SELECT * FROM t", status=1).err


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("out.csv", ["k,v", '"a,b",1.50', '"",']),
        ("out.jsonl", ['{"k":"a,b","v":1.50}', '{"k":"","v":null}']),
    ],
)
def test_a_sink_is_created_and_then_added_to(name, lines):
    sink = mapping("o", "k VARCHAR, v DECIMAL(4, 2)", name)
    assert run(sink + "INSERT INTO o VALUES ('a,b', 1.5)").out == ""
    run(sink + "INSERT INTO o VALUES ('', NULL)")
    assert Path(name).read_text() == lines_of(*lines)


@each_codec
def test_a_sink_is_compressed_as_its_name_says(extension):
    sink = mapping("o", "v INT", f"out.csv.{extension}")
    run(sink + "INSERT INTO o SELECT v FROM generate_series(0, 99999)")
    assert DECOMPRESS[extension](Path(f"out.csv.{extension}").read_bytes()).decode() == MANY


def test_a_sink_refuses_a_file_with_other_columns():
    write("out.csv", lines_of("a,b", "1,2"))
    outcome = run(mapping("o", "v INT", "out.csv") + "INSERT INTO o VALUES (1)", status=1)
    assert "out.csv" in outcome.err
    assert Path("out.csv").read_text() == lines_of("a,b", "1,2")


def test_copying_a_file_onto_itself_ends():
    write("t.csv", MANY)
    script = mapping("t", "v INT", "t.csv") + "INSERT INTO t SELECT * FROM t;"
    assert rows(script + "SELECT COUNT(*) FROM t") == ["200000"]


def test_a_full_disk_under_a_sink_is_an_error():
    script = mapping("o", "v INT", "/dev/full", format="csv") + "INSERT INTO o VALUES (1)"
    assert "No space left on device" in run(script, status=1).err


def test_versions_in_a_file_need_a_watermark():
    write("r.csv", lines_of("ts,rate", "2024-01-01 00:00:00,1"))
    query = "SELECT * FROM 'r.csv' o JOIN 'r.csv' FOR SYSTEM_TIME AS OF o.ts v ON TRUE"
    assert "needs a watermark on the versions" in run(query, status=1).err
