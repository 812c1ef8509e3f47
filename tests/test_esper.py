"""The Esper dialect over files, and its answer to damaged statements."""

import random
import re

import pytest

from driver import ROOT, call, lines_of, mapping, rows, run, write

TRADES = lines_of("ts,symbol,price", "0,A,5", "1000,A,3", "31000,B,2", "32000,B,4")
COLUMNS = "ts BIGINT, symbol VARCHAR, price DECIMAL(6, 2)"
DIALECT = "SET dialect = 'esper';"


def over_trades(query: str, *options) -> list[str]:
    write("trades.csv", TRADES)
    script = mapping("Trade", COLUMNS, "trades.csv") + DIALECT + query
    return rows(script, "--event-time", "ts", *options)


@pytest.mark.parametrize("batch_rows", [1, 3, 2048])
def test_the_event_time_of_a_file_is_the_clock(batch_rows):
    query = """select current_timestamp as at, symbol, sum(price) as total
               from Trade#time(30 sec) group by symbol
               having count(*) < 2 output every 2 events"""
    assert over_trades(query, "--batch-rows", batch_rows) == [
        "0,A,5.00",
        "30000,A,3.00",
        "31000,A,",
        "31000,B,2.00",
    ]


@pytest.mark.parametrize("batch_rows", [1, 3, 2048])
def test_a_subquery_reads_the_same_file_in_step(batch_rows):
    query = "select price, (select count(*) from Trade#time(5 sec)) as recent from Trade"
    assert over_trades(query, "--batch-rows", batch_rows) == [
        "5.00,1",
        "3.00,2",
        "2.00,1",
        "4.00,2",
    ]


def test_a_query_writes_a_mapping():
    sink = mapping("Cheap", "symbol VARCHAR", "cheap.csv")
    over_trades(sink + "insert into Cheap select symbol from Trade(price < 4)")
    assert rows("SELECT * FROM 'cheap.csv'") == ["A", "B"]


def test_a_time_window_over_a_file_needs_an_event_time():
    write("trades.csv", TRADES)
    script = mapping("Trade", COLUMNS, "trades.csv") + DIALECT + "select price from Trade#time(1)"
    assert "needs an event time" in run(script, status=1).err


def test_the_extension_picks_the_dialect():
    write("rule.epl", "create schema T (v int); select v / 2 from T; INSERT INTO T VALUES (7);")
    assert call("run", "rule.epl").lines == ["v/2", "3.5"]


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("(", ")"),
        ("not ", ""),
        ("coalesce(", ", 1)"),
        ("(select v from T(", ")#keepall)"),
        ("v in (select v from T#keepall where ", ")"),
    ],
)
def test_deep_nesting_is_refused(opening, closing):
    query = f"select {opening * 5000}v{closing * 5000} from T"
    write("deep.epl", f"create schema T (v int); {query};")
    assert "too much nesting" in call("run", "deep.epl", status=1).err


def test_nested_ranges_are_not_expanded():
    condition = "v > 0"
    for _ in range(60):
        condition = f"({condition}) between false and true"
    script = f"create schema T (v int); select {condition} as x from T; INSERT INTO T VALUES (1);"
    assert rows(script, "--dialect", "esper") == ["true"]


SCRIPTS = sorted(ROOT.glob("tests/*/esper/*.sql"))
OWN_STATEMENT = re.compile(r"^(?:[a-z]|@)[^;]*;", re.MULTILINE)
TOKEN = re.compile(r"\w+|'[^']*'|\"[^\"]*\"|\S")


def damage(statement: str, spare_tokens: list[str], chance: random.Random) -> str:
    tokens = TOKEN.findall(statement[:-1])
    at = chance.randrange(len(tokens))
    way = chance.choice(["cut", "drop", "replace", "replace", "insert"])
    end = {"cut": len(tokens), "insert": at}.get(way, at + 1)
    tokens[at:end] = [] if way in ("cut", "drop") else [chance.choice(spare_tokens)]
    return re.sub(r"([<>!|]) ([=>|])", r"\1\2", " ".join(tokens)) + ";"


def test_a_damaged_statement_runs_or_is_refused(seed):
    chance = random.Random(seed)
    script = re.sub(r"^--.*\n", "", chance.choice(SCRIPTS).read_text(), flags=re.MULTILINE)
    # A long gap is no place for a timer that has come to give a row at each period.
    script = re.sub(r"(ADVANCE CLOCK TO )\d{6,}", r"\g<1>99999", script)
    statements = list(OWN_STATEMENT.finditer(script))
    spare_tokens = [token for found in statements for token in TOKEN.findall(found[0][:-1])]
    victim = chance.choice(statements)
    damaged = damage(victim[0], spare_tokens, chance)
    write("damaged.sql", script[: victim.start()] + damaged + script[victim.end() :])
    outcome = call("run", "--clock", "manual", "damaged.sql", status=None)
    assert outcome.status in (0, 1), damaged
    assert "Sanitizer" not in outcome.err, damaged
    assert "runtime error" not in outcome.err, damaged
    assert outcome.status == 0 or re.search(r"^error: ", outcome.err, re.MULTILINE), damaged
