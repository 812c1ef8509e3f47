"""Records that are bad or merely untidy, and where the bad ones go."""

import csv
from pathlib import Path

import pytest

from driver import Live, append, lines_of, mapping, parse_json, rows, run, write

POISONED = lines_of('{"v":1}', '{"v":2x', '{"v":3}')
PIPE = mapping("t", "v INT", "-", format="jsonl")
DEAD_LETTERS = (
    mapping("dead", "source VARCHAR, position BIGINT, reason VARCHAR, raw VARCHAR", "dead.jsonl")
    + "INSERT INTO dead SELECT * FROM sys.rejected;\n"
)


def dead_letters() -> list[dict]:
    return [parse_json(line) for line in Path("dead.jsonl").read_text().splitlines()]


def test_a_bad_record_stops_a_file_after_the_rows_before_it():
    write("t.jsonl", POISONED)
    outcome = run(mapping("t", "v INT", "t.jsonl") + "SELECT v FROM t", status=1)
    assert outcome.lines == ["v", "1"]
    assert "t.jsonl:2" in outcome.err


def test_a_bad_value_is_reported_with_file_line_column_and_value():
    write("t.csv", lines_of("id,price", "1,3.5", '2,"12,5"', "3,4"))
    script = mapping("t", "id INT, price DECIMAL(12, 2)", "t.csv") + "SELECT * FROM t"
    outcome = run(script, status=1)
    assert outcome.lines == ["id,price", "1,3.50"]
    assert 't.csv:3: could not read "12,5" as DECIMAL(12, 2) for column "price"' in outcome.err


def test_windows_that_closed_before_a_bad_record_are_written():
    write("t.csv", lines_of("ts", 1, 12, "soon", 25))
    script = mapping("t", "ts BIGINT, WATERMARK FOR ts AS ts", "t.csv")
    script += "SELECT window_start, COUNT(*) FROM TUMBLE(t, ts, 10) GROUP BY 1"
    assert run(script, status=1).lines[1:] == ["0,1"]


def test_a_value_is_bad_only_if_the_query_needs_it():
    write("t.csv", lines_of("id,v", "1,10", "2,ten"))
    table = mapping("t", "id INT, v INT", "t.csv")
    assert rows(table + "SELECT id FROM t") == ["1", "2"]
    assert rows(table + "SELECT v FROM t WHERE id = 1") == ["10"]


def test_a_record_of_the_wrong_shape_is_bad_whatever_the_query_needs():
    write("t.csv", lines_of("id,v", "1,10", "2,20,30"))
    assert "t.csv:3" in run(mapping("t", "id INT", "t.csv") + "SELECT id FROM t", status=1).err


def test_skipping_sends_a_bad_record_of_a_file_to_the_dead_letters():
    write("t.jsonl", POISONED)
    script = DEAD_LETTERS + mapping("t", "v INT", "t.jsonl") + "SELECT v FROM t"
    assert rows(script, "--on-error", "skip") == ["1", "3"]
    [letter] = dead_letters()
    assert (letter["source"], letter["position"], letter["raw"]) == ("t.jsonl", 2, '{"v":2x')
    assert "JSON" in letter["reason"]


def test_a_pipe_skips_a_bad_record_and_offers_it():
    outcome = run(DEAD_LETTERS + PIPE + "SELECT v FROM t", stdin=POISONED)
    assert outcome.lines == ["v", "1", "3"]
    assert "dropped 1 bad record" in outcome.err
    assert [(letter["position"], letter["raw"]) for letter in dead_letters()] == [(2, '{"v":2x')]


def test_on_error_fail_stops_a_pipe():
    outcome = run(PIPE + "SELECT v FROM t", "--on-error", "fail", stdin=POISONED, status=1)
    assert outcome.lines == ["v", "1"]


def test_a_value_of_the_wrong_type_is_rejected_once():
    records = lines_of('{"v":"ten"}', '{"v":11}')
    assert rows(DEAD_LETTERS + PIPE + "SELECT v FROM t", stdin=records) == ["11"]
    [letter] = dead_letters()
    assert "ten" in letter["reason"]


def test_a_row_that_cannot_be_computed_is_rejected():
    records = lines_of('{"v":5}', '{"v":0}', '{"v":2}')
    assert rows(DEAD_LETTERS + PIPE + "SELECT 10 / v FROM t", stdin=records) == ["2", "5"]
    [letter] = dead_letters()
    assert letter["position"] == 2
    assert "division by zero" in letter["reason"]


def test_a_late_row_is_offered_with_its_reason():
    records = lines_of('{"v":20}', '{"v":3}')
    script = DEAD_LETTERS + PIPE + "SELECT v FROM IMPOSE_ORDER(t, v, 0)"
    assert rows(script, stdin=records) == ["20"]
    [letter] = dead_letters()
    assert (letter["position"], letter["raw"]) == (2, '{"v":3}')
    assert "late" in letter["reason"]


def test_sys_rejected_can_be_queried_like_any_stream():
    script = mapping("kept", "v INT", "kept.csv") + PIPE + "INSERT INTO kept SELECT v FROM t;"
    outcome = run(script + "SELECT * FROM sys.rejected WHERE position > 1", stdin="?\n" + POISONED)
    [record] = csv.DictReader(outcome.lines)
    assert list(record) == ["source", "position", "reason", "raw"]
    assert (record["position"], record["raw"]) == ("3", '{"v":2x')


def test_the_first_rejection_is_told_at_once_and_all_are_counted():
    with Live(PIPE + "SELECT v FROM t") as weir:
        weir.send('{"v":"ten"}')
        assert "ten" in weir.err.line()
        weir.send(*['{"v":"eleven"}'] * 2999)
        rest = weir.finish()
    assert "dropped 3000 bad records" in rest.err
    assert len(rest.err.splitlines()) < 10


@pytest.mark.parametrize(
    ("name", "tidy"),
    [("t.csv", ["k,v", "a,1", "b,2"]), ("t.jsonl", ['{"k":"a","v":1}', '{"k":"b","v":2}'])],
)
@pytest.mark.parametrize(
    ("start", "between", "end"),
    [("\ufeff", "\n", "\n"), ("", "\r\n", "\r\n"), ("", "\n\n", "\n\n\n"), ("", "\n", "")],
    ids=["byte-order mark", "CRLF", "blank lines", "no last newline"],
)
def test_harmless_untidiness_gives_the_same_rows(name, tidy, start, between, end):
    content = start + between.join(tidy) + end
    write(name, content)
    for outcome in (run(f"SELECT * FROM '{name}'"), run("SELECT * FROM '-'", stdin=content)):
        assert (outcome.out, outcome.err) == ("k,v\na,1\nb,2\n", "")


def test_a_blank_line_is_null_in_a_csv_of_one_column():
    write("t.csv", lines_of("v", 1, "", 3))
    assert rows("SELECT COUNT(*), COUNT(v) FROM 't.csv'") == ["3,2"]


def test_dots_do_not_nest_in_csv_and_commas_are_quoted():
    write("t.csv", lines_of("a.b,c", '1,"x, y"'))
    script = mapping("t", 'b INT EXTERNAL NAME "a.b", c VARCHAR', "t.csv") + "SELECT * FROM t"
    assert rows(script) == ['1,"x, y"']


def test_half_a_line_of_a_followed_file_waits_for_the_rest():
    write("t.jsonl", '{"v":0}\n{"v":1')
    with Live(mapping("t", "v INT", "t.jsonl", follow="true") + "SELECT v FROM t") as weir:
        assert weir.out.lines(2) == ["v", "0"]
        weir.wait_until_idle()
        append("t.jsonl", "2}\n")
        assert weir.out.line() == "12"
        assert not weir.err.has_news()


def test_a_followed_file_skips_a_bad_record():
    write("t.jsonl", POISONED)
    with Live(mapping("t", "v INT", "t.jsonl", follow="true") + "SELECT v FROM t") as weir:
        assert weir.out.lines(3) == ["v", "1", "3"]
        assert "t.jsonl:2" in weir.err.line()
