"""Files that are named with --input, replayed through rules that are written for the clock."""

import pytest

from driver import call, lines_of, mapping, rows, run, write

BATCH_SIZES = pytest.mark.parametrize("batch_rows", [1, 2, 2048])


def replay(rules, *options, name="rules.epl", stdin="", status=0):
    write(name, rules)
    return call("run", name, "--event-time", "ts", *options, stdin=stdin, status=status)


@BATCH_SIZES
def test_a_chain_of_rules_sees_the_times_of_the_file(batch_rows):
    write("t.csv", lines_of("ts,k", "1000,a", "1500,b", "4000,c", "9000,d"))
    rules = """
        insert rstream into Lapsed select k from ticks#time(2 sec);
        select k, current_timestamp as at, count(*) as n from Lapsed#time(1 sec);"""
    outcome = replay(rules, "--input", "ticks=t.csv", "--batch-rows", batch_rows)
    assert outcome.lines == ["k,at,n", "a,3000,1", "b,3500,2", "c,6000,1"]


@BATCH_SIZES
def test_two_files_are_merged_by_time(batch_rows):
    write("asks.csv", lines_of("ts,id", "1000,1", "2000,2", "60000,3"))
    write("bids.csv", lines_of("ts,id", "1970-01-01 00:00:02.5,1", "1970-01-01 00:00:09,2"))
    rules = "select a.id as id from asks#time(5 sec) a, bids#keepall b where a.id = b.id;"
    inputs = ["--input", "asks=asks.csv", "--input", "bids=bids.csv"]
    assert replay(rules, *inputs, "--batch-rows", batch_rows).lines == ["id", "1"]


@BATCH_SIZES
def test_an_event_out_of_order_arrives_at_the_clock(batch_rows):
    write("t.csv", lines_of("ts,v", "5000,1", "1000,2", "6999,4", "7000,8"))
    rules = "from t#window.time(2 sec) select sum(v) as total;"
    outcome = replay(rules, "--input", "t=t.csv", "--batch-rows", batch_rows, name="r.siddhi")
    assert (outcome.lines, outcome.err) == (["total", "1", "3", "7", "12"], "")


def test_periods_count_from_the_first_event():
    write("t.csv", lines_of("ts,v", *(f"2024-03-01 10:00:0{v}.5,{v}" for v in range(6))))
    rules = "from t select v output last every 2 sec;"
    assert replay(rules, "--input", "t=t.csv", name="r.siddhi").lines == ["v", "1", "3"]


def test_a_pipe_is_replayed_too():
    rules = "select v from t (partition store last 2 seconds) as p where p.$row_status is dead;"
    events = lines_of("ts,v", "0,1", "1000,2", "2500,3")
    assert replay(rules, "--input", "t=stdin", name="r.rql", stdin=events).lines == ["v", "1"]


def test_a_bad_record_stops_the_replay_after_the_rows_before_it():
    write("t.csv", lines_of("ts,v", "1000,1", "soon,2", "3000,3"))
    rules = "create schema t (ts long, v int); select sum(v) as total from t#time(1 min);"
    outcome = replay(rules, "--input", "t=t.csv", status=1)
    assert outcome.lines == ["total", "1"]
    assert 't.csv:3: could not read "soon"' in outcome.err


def test_a_file_for_timed_rules_needs_an_event_time():
    write("t.csv", lines_of("ts,v", "1000,1"))
    rules = "select sum(v) from t#time(1 min)"
    assert "--event-time" in run(rules, "--dialect", "esper", "--input", "t=t.csv", status=1).err


def test_an_extension_sets_the_dialect_of_its_own_script_alone():
    write("a.epl", "create schema s (v int); select sum(v) as total from s#length(2);")
    write("b.sql", "INSERT INTO s SELECT v FROM generate_series(1, 3);")
    assert call("run", "a.epl", "b.sql").lines == ["total", "1", "3", "5"]


@BATCH_SIZES
def test_windows_on_two_mappings_share_one_order_of_time(batch_rows):
    write("a.csv", lines_of("ts,id", "0,1", "100000,2", "200000,3"))
    write("b.csv", lines_of("ts,id", "50000,1", "101000,2", "99000,2"))
    columns = "ts BIGINT, id INT, WATERMARK FOR ts AS ts - 3000"
    sources = mapping("a", columns, "a.csv") + mapping("b", columns, "b.csv")
    query = "select b.ts as ts from a#time(5 sec) a, b#time(5 sec) b where a.id = b.id"
    options = ["--dialect", "esper", "--batch-rows", batch_rows]
    assert rows(sources + query, *options) == ["99000", "101000"]


def test_a_file_that_two_windows_share_is_read_only_for_the_columns_in_use():
    write("s.csv", lines_of("k,v,unused", "a,1,x", "a,2,y"))
    source = mapping("s", "k VARCHAR, v INT, unused INT", "s.csv")
    query = "select v, (select count(*) from s#keepall h where h.k = s.k) as n from s"
    assert rows(source + query, "--dialect", "esper") == ["1,1", "2,2"]


@pytest.mark.parametrize(("time", "reason"), [("", "NULL"), (1_700_000_000_000_000_000, "years")])
def test_a_time_that_the_clock_cannot_take_is_a_bad_record(time, reason):
    write("t.csv", lines_of("ts,v", f"{time},1", "-5000,2", f"{time},4", "-1000,8"))
    rules = "select sum(v) as total from t#time(2 sec) having sum(v) > 0;"
    failure = replay(rules, "--input", "t=t.csv", status=1).err
    assert "t.csv:2" in failure
    assert reason in failure
    assert replay(rules, "--input", "t=t.csv", "--on-error", "skip").lines == ["total", "2", "8"]


def test_the_rules_of_one_stream_take_their_turns_by_time():
    write("t.csv", lines_of("ts,v", "0,1", "9000,2"))
    rules = "select v from t; select rstream -v as v from t#time(2 sec);"
    outcome = replay(rules, "--input", "t=t.csv", "--format", "jsonl")
    assert outcome.lines == ['{"v":1}', '{"v":-1}', '{"v":2}']


@BATCH_SIZES
@pytest.mark.parametrize("other", ["a", "b"])
def test_native_windows_on_files_pair_only_rows_that_are_in_them_together(batch_rows, other):
    write("s.csv", lines_of("ts,v", "1000,1", "2000,2", "9000,8", "20000,16"))
    sources = mapping("a", "ts BIGINT, v INT, WATERMARK FOR ts AS ts - 800", "s.csv")
    sources += mapping("b", "ts BIGINT, v INT, WATERMARK FOR ts AS ts", "s.csv")
    query = f"SELECT x.v, y.v FROM a [RANGE 1500] x, {other} [RANGE 1500] y EMIT INSERTS"
    pairs = rows(sources + query, "--batch-rows", batch_rows)
    assert sorted(pairs) == ["1,1", "1,2", "16,16", "2,1", "2,2", "8,8"]

    both = f"SELECT v FROM a [ROWS 1] UNION ALL SELECT v FROM {other} [RANGE 1000]"
    assert rows(f"{sources}{both} EMIT SNAPSHOT EVERY 8000") == ["2", "8"]


@BATCH_SIZES
@pytest.mark.parametrize("path", ["t.csv", "t.jsonl", "stdin"])
def test_the_time_column_may_be_in_the_file_alone(batch_rows, path):
    events = lines_of("v,TS", "1,1000", "2,2000", "4,9000")
    write("t.csv", events)
    write("t.jsonl", lines_of('{"v":1,"ts":1000}', '{"v":2,"ts":2000}', '{"v":4,"ts":9000}'))
    rules = "define stream t (v int); from t#window.time(2 sec) select v, sum(v) as total;"
    options = ["--input", f"t={path}", "--batch-rows", batch_rows]
    outcome = replay(rules, *options, name="r.siddhi", stdin=events)
    assert outcome.lines == ["v,total", "1,1", "2,3", "4,4"]


def test_a_file_without_the_time_column_is_read_before_the_others():
    write("t.csv", lines_of("ts,k", "1000,a", "2000,b"))
    write("known.csv", lines_of("k", "b"))
    rules = "select t.k as k from t#time(1 min), known#keepall where t.k = known.k"
    assert replay(rules, "--input", "t=t.csv", "--input", "known=known.csv").lines == ["k", "b"]


def test_a_mistyped_time_column_is_refused_before_any_row():
    write("t.csv", lines_of("at,v", "1000,1"))
    outcome = replay("select sum(v) as total from t#time(1 min)", "--input", "t=t.csv", status=1)
    assert outcome.lines[1:] == []
    assert 'event time "ts" is not a column of the input "t"' in outcome.err


def test_a_mistyped_input_is_named():
    write("t.csv", lines_of("ts,v", "1000,1"))
    rules = "create schema ticks (v int); select v from ticks#time(1 min)"
    assert 'input "tick" is not read' in replay(rules, "--input", "tick=t.csv", status=1).err


def test_a_native_window_needs_the_time_column_in_its_stream():
    write("t.csv", lines_of("ts,v", "1000,1"))
    rules = "CREATE STREAM t (v INT); SELECT SUM(v) FROM t [RANGE 1 MINUTE]"
    outcome = replay(rules, "--input", "t=t.csv", name="r.sql", status=1)
    assert "declare the time column in the stream" in outcome.err
