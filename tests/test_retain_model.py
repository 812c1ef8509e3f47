"""Seeded random windows in every language, compared with the reference model at every tick."""

import math
import statistics
from collections import Counter
from dataclasses import astuple
from decimal import Decimal
from random import Random

from driver import lines_of, mapping, parse_json, run, write
from retain_model import Batched, Change, Row, Rule, Sliding, advance

KEYS = ["a", "b", "a key too long to be kept inline", None]
COLUMNS = "n INT, k VARCHAR, u INT, v INT, x BIGINT"
SCALE = 1e-7  # with this, the doubles differ so much in size that a plain sum would drift


def values(rows):
    return [row.v for row in rows if row.v is not None]


def if_any(function):
    return lambda rows: function(values(rows)) if values(rows) else None


AGGREGATES = {
    "COUNT(*)": len,
    "COUNT(DISTINCT v)": lambda rows: len(set(values(rows))),
    "SUM(v)": if_any(sum),
    "MIN(v)": if_any(min),
    "MAX(v)": if_any(max),
    "MEDIAN(v)": if_any(statistics.median),
    "MAX(k)": lambda rows: max((row.k for row in rows if row.k), default=None),
    "FIRST_VALUE(n)": lambda rows: rows[0].n if rows else None,
    f"SUM(CASE WHEN v > 3 THEN v * 1e15 ELSE v * {SCALE} END)": if_any(
        lambda numbers: math.fsum(v * (1e15 if v > 3 else SCALE) for v in numbers)
    ),
}


# ---- Windows, and how each language spells them ----


def some_key(random):
    return random.choice([(), ("k",)])


def native_window(random):
    key, size, length = some_key(random), random.randint(1, 4), random.randint(1, 12)
    partition = "PARTITION BY k " if key else ""
    if random.random() < 0.25:
        text, window = random.choice(
            [
                (f"{size} ROWS", Batched("count", size, key)),
                (f"{length} MILLISECONDS", Batched("clock", length, key)),
                (f"{length} ON x", Batched("column", length, key)),
            ]
        )
        return f"[{partition}BATCH {text}]", window
    is_highest = random.random() < 0.5
    best = random.randint(1, 4)
    choices = [
        random.choice(
            [
                (f"RANGE {length} MILLISECONDS", Rule("recent", length)),
                (f"RANGE {length} ON x", Rule("span", length, key)),
            ]
        ),
        ("UNIQUE u", Rule("last", 1, (*key, "u"))),
        (f"FIRST {size + 1}", Rule("first", size + 1, key)),
        (f"ROWS {size}", Rule("last", size, key)),
        (
            f"{'HIGHEST' if is_highest else 'LOWEST'} {best} BY v",
            Rule("best", best, key, is_highest),
        ),
    ]
    places = sorted({*random.choices(range(5), weights=[4, 2, 1, 3, 2], k=random.randint(1, 3))})
    texts, rules = zip(*(choices[place] for place in places), strict=True)
    return f"[{partition}{' '.join(texts)}]", Sliding(list(rules))


def esper_query(random):
    key, size, length = some_key(random), random.randint(1, 4), random.randint(1, 12)
    recent = (f"#time({length} msec)", Rule("recent", length))
    last = (f"#length({size})", Rule("last", size, key))
    unique = ("#unique(u)", Rule("last", 1, (*key, "u")))
    top = Rule("best", size, key, evicts_newest=False)
    bottom = Rule("best", size, key, highest=False, evicts_newest=False, null_is_worst=False)
    pair = random.sample([recent, last, unique], 2)
    text, window = random.choice(
        [
            (pair[0][0], Sliding([pair[0][1]])),
            (pair[0][0] + pair[1][0], Sliding([pair[0][1], pair[1][1]], in_turn=False)),
            ("#firstunique(u)", Sliding([Rule("first", 1, (*key, "u"))])),
            (f"#ext_timed(x, {length} msec)", Sliding([Rule("span", length, key)])),
            (f"#sort({size}, v desc)", Sliding([top], shows_losers=True)),
            (f"#rank(u, {size}, v asc)", Sliding([unique[1], bottom], shows_losers=True)),
            (f"#length_batch({size})", Batched("count", size, key)),
            (f"#time_batch({length} msec)", Batched("clock", length, key, anchor=None)),
        ]
    )
    return f"select irstream * from s{'#groupwin(k)' if key else ''}{text};", window


def siddhi_query(random):
    size, length = random.randint(1, 4), random.randint(1, 12)
    text, window = random.choice(
        [
            (f"length({size})", Sliding([Rule("last", size)])),
            (f"time({length})", Sliding([Rule("recent", length)])),
            (f"externalTime(x, {length})", Sliding([Rule("span", length)])),
            (f"sort({size}, v, 'desc')", Sliding([Rule("best", size)], shows_losers=True)),
            (f"lengthBatch({size}, true)", Batched("count", size, enters_at_once=True)),
            (f"timeBatch({length}, 3)", Batched("clock", length, anchor=3)),
            (f"timeBatch({length}, true)", Batched("clock", length, (), None, enters_at_once=True)),
            (f"externalTimeBatch(x, {length})", Batched("column", length, anchor=None)),
        ]
    )
    return f"from s#window.{text} select * return all events;", window


def streamcruncher_query(random):
    key, size, length = some_key(random), random.randint(1, 4), random.randint(1, 12)
    recent, last = Rule("recent", length), Rule("last", size, key)
    top = Rule("best", size, key, evicts_newest=False)
    text, rules = random.choice(
        [
            (f"last {size}", [last]),
            (f"last {length} milliseconds max {size}", [recent, last]),
            ("latest 5", [Rule("latest")]),
            (f"highest {size} using v with update group u", [Rule("last", 1, (*key, "u")), top]),
        ]
    )
    source = f"s (partition {'by k ' if key else ''}store {text}) as p"
    queries = (
        f"select {sign} as sign, n, k, u, v, x from {source} where p.$row_status is {status};"
        for sign, status in ((-1, "dead"), (1, "new"))
    )
    return lines_of(*queries), Sliding(rules)


# ---- Events, and what they cause ----


def random_events(random, has_nulls=True):
    """Each with its time in milliseconds, which never goes back."""
    now = x = 0
    events = []
    for n in range(random.randint(1, 70)):
        now += random.choices([0, 1, 3, 30], weights=[4, 4, 2, 1])[0]
        x += random.randint(-2, 5)
        v = random.choice([None] * has_nulls + list(range(6)))
        events.append((now, Row(n, random.choice(KEYS), random.choice([None, 1, 2, 3]), v, x)))
    return events


def run_on_clock(random, dialect, query, events):
    """The rows that each move of the clock, and each event, causes."""
    steps = []
    for time, row in events:
        literals = ", ".join("NULL" if value is None else repr(value) for value in astuple(row))
        steps += [f"ADVANCE CLOCK TO {time};", f"INSERT INTO s VALUES ({literals});"]
    script = lines_of(f"CREATE STREAM s ({COLUMNS});", query, ".print next")
    script += lines_of(*(f"{step}\n.print next" for step in steps))
    options = random.choice([[], ["--check-restore"], ["--batch-rows", 1]])
    outcome = run(script, "--clock", "manual", "--format", "jsonl", "--dialect", dialect, *options)
    return [parse_rows(part) for part in outcome.out.split("next\n")[1:-1]]


def changes_on_clock(window, events):
    steps = []
    for time, row in events:
        steps.append([change for _, change in advance(window, time)])
        steps.append([window.push(row, time)])
    return steps


def changes_on_event_time(window, events, lag):
    """The ticks of a whole file. An expiry joins an event of its time that is released with it."""
    ticks, waiting, watermark = [], [], -math.inf

    def release(until):
        while waiting and min(waiting, key=lambda event: event[0])[0] <= until:
            time, row = waiting.pop(min(range(len(waiting)), key=lambda at: waiting[at][0]))
            expiries = advance(window, time)
            joins = expiries and expiries[-1][0] == time and isinstance(window, Sliding)
            joined = [expiries.pop()[1]] if joins else []
            ticks.extend([change] for _, change in expiries)
            ticks.append([*joined, window.push(row, time)])

    for time, row in events:
        if time < watermark:
            continue
        waiting.append((time, row))
        watermark = max(watermark, time - lag)
        release(watermark)
        ticks.extend([change] for _, change in advance(window, watermark))
    release(math.inf)
    return ticks


def write_events(events):
    fields = ((*astuple(row), f"1970-01-01 00:00:{time / 1000:06.3f}") for time, row in events)
    records = (",".join("" if field is None else str(field) for field in row) for row in fields)
    write("s.csv", lines_of("n,k,u,v,x,ts", *records))


def parse_rows(text):
    """Each row as its sign and its values."""
    rows = []
    for record in map(parse_json, text.splitlines()):
        sign = record.pop("sign", -1 if record.pop("$op", None) else 1)
        fields = (
            float(field) if isinstance(field, Decimal) else field for field in record.values()
        )
        rows.append((sign, *fields))
    return rows


def signed_rows(changes: list[Change]):
    parts = ((c.left, c.entered, c.left_after) for c in changes)
    return [
        (sign, *astuple(row))
        for part in parts
        for sign, rows in zip((-1, 1, -1), part, strict=True)
        for row in rows
    ]


def assert_same_rows(actual, expected, window, context):
    """The model does not say in which order the batches of several keys turn over."""
    if isinstance(window, Batched) and window.key:
        actual, expected = Counter(actual), Counter(expected)
    assert actual == expected, context


class Groups:
    """GROUP BY, computed from the whole window after each tick."""

    def __init__(self, random):
        self.key = random.choice(["k", "u", None])
        self.names = random.sample(list(AGGREGATES), random.randint(1, 3))
        self.held = []

    def query(self, window):
        items = ", ".join([self.key or "NULL", *self.names])
        return f"SELECT {items} FROM s {window} {f'GROUP BY {self.key}' if self.key else ''};"

    def results(self):
        groups = {}
        for row in self.held:
            groups.setdefault(self.key and getattr(row, self.key), []).append(row)
        return {
            (key, *(AGGREGATES[name](rows) for name in self.names)) for key, rows in groups.items()
        }

    def take(self, tick: list[Change]):
        before = self.results()
        for change in tick:
            self.held = [row for row in self.held + change.entered if row not in change.left]
        after = self.results()
        return [(-1, *row) for row in before - after] + [(1, *row) for row in after - before]


# ---- The tests ----


def test_rows_enter_and_leave_as_in_the_model(seed):
    random = Random(seed)
    text, window = native_window(random)
    events = random_events(random)
    outputs = run_on_clock(random, "sql", f"SELECT * FROM s {text};", events)
    for output, changes in zip(outputs, changes_on_clock(window, events), strict=True):
        assert_same_rows(output, signed_rows(changes), window, text)


def test_groups_change_as_in_the_model(seed):
    random = Random(seed)
    text, window = native_window(random)
    groups = Groups(random)
    if isinstance(window, Batched) and window.key:
        groups.key = "k"
    events = random_events(random)
    outputs = run_on_clock(random, "sql", groups.query(text), events)
    for output, changes in zip(outputs, changes_on_clock(window, events), strict=True):
        expected = [row for change in changes for row in groups.take([change])]
        assert Counter(output) == Counter(expected), groups.query(text)


def test_a_file_out_of_order_gives_the_changes_of_the_model(seed):
    random = Random(seed)
    text, window = native_window(random)
    groups = Groups(random)
    if isinstance(window, Batched) and window.key:
        groups.key = "k"
    lag, disorder = random.choice([0, 2, 10]), random.choice([0, 4, 15])
    events = [(20 + time - random.randint(0, disorder), row) for time, row in random_events(random)]
    write_events(events)
    watermark = f"ts TIMESTAMP, WATERMARK FOR ts AS ts - INTERVAL '{lag}' MILLISECOND"
    source = mapping("s", f"{COLUMNS}, {watermark}", "s.csv")
    options = ["--format", "jsonl", "--batch-rows", random.choice([1, 5, 2048]), "--check-restore"]
    ticks = changes_on_event_time(window, events, lag)

    output = run(f"{source}SELECT n, k, u, v, x FROM s {text}", *options).out
    expected = [row for tick in ticks for row in signed_rows(tick)]
    assert_same_rows(parse_rows(output), expected, window, text)

    output = parse_rows(run(source + groups.query(text), *options).out)
    for tick in ticks:
        expected = groups.take(tick)
        assert Counter(output[: len(expected)]) == Counter(expected), groups.query(text)
        del output[: len(expected)]
    assert output == []


DIALECTS = {"esper": esper_query, "siddhi": siddhi_query, "streamcruncher": streamcruncher_query}


def test_a_dialect_keeps_the_rows_of_the_model_and_replays_them_alike(seed):
    random = Random(seed)
    dialect = list(DIALECTS)[seed % len(DIALECTS)]
    query, window = DIALECTS[dialect](random)
    events = random_events(random, has_nulls=dialect == "esper")
    outputs = run_on_clock(random, dialect, query, events)
    for output, changes in zip(outputs, changes_on_clock(window, events), strict=True):
        assert Counter(output) == Counter(signed_rows(changes)), query

    write_events(events)
    script = f"CREATE STREAM s ({COLUMNS}, ts TIMESTAMP);\n{query}"
    options = ["--dialect", dialect, "--format", "jsonl", "--batch-rows", random.choice([3, 2048])]
    replayed = parse_rows(run(script, *options, "--input", "s=s.csv", "--event-time", "ts").out)
    live = [row for output in outputs for row in output]
    for sign in (-1, 1):
        assert [row[:6] for row in replayed if row[0] == sign] == [
            row for row in live if row[0] == sign
        ]
