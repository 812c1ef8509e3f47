"""Seeded random joins, OVER, ranks and changelogs, compared with the model after every event."""

import math
from collections import Counter
from dataclasses import dataclass
from random import Random

from driver import lines_of, parse_json, run
from model_queries import DELETING_VALUE, TABLE_SLOTS, ModelQueryMaker, Query, Row
from relation_model import Event, Input

KEYS = ["a", "a", "b", "a key too long to be kept inline", None]
COLUMNS = "n INT, ts BIGINT, k VARCHAR, v INT"
WAYS_TO_RUN = [[], ["--batch-rows", 1], ["--batch-rows", 3], ["--check-restore"]]


@dataclass(frozen=True)
class Case:
    declarations: list[str]
    query: Query
    history: list[Event]

    def output(self, statements: list[str], *options) -> str:
        script = lines_of(*self.declarations, f"{self.query.sql};", *statements)
        print("weir run", *options, f"<<END\n{script}END")
        return run(script, "--format", "jsonl", *options).out


def declaration(source: Input) -> str:
    watermark = f"WATERMARK FOR ts AS ts - {source.lag}"
    return f"CREATE STREAM {source.stream} ({COLUMNS}, {watermark});"


def random_history(random: Random) -> list[Event]:
    """One stream may run behind the other, and either may end first."""
    disorder = random.choice([0, 3, 10, 25])
    delays = {"l": random.choice([0, 0, 8]), "r": random.choice([0, 0, 8]), "t": 0}
    now = random.choice([-30, 0, 10**12])
    first, last = random.sample("lr", 2)
    history = []
    for streams, most_events, ending in [("lllrrrt", 45, first), (f"{last * 3}t", 6, last)]:
        for stream in random.choices(streams, k=random.randint(0, most_events)):
            now += random.choices([0, 1, 3, 25], weights=[40, 40, 18, 2])[0]
            time = now - delays[stream] - random.choice([0, random.randint(0, disorder)])
            key, value = random.choice(KEYS), random.choice([None, *range(6)])
            history.append(Event(len(history) + 1, stream, time, key, value))
        history.append(Event(len(history) + 1, ending, math.inf))
    return history


def random_case(random: Random) -> Case:
    maker = ModelQueryMaker(random)
    table = f"CREATE TABLE t ({COLUMNS}, PRIMARY KEY (ts));"
    declarations = [declaration(maker.left), declaration(maker.right), table]
    return Case(declarations, maker.query(), random_history(random))


def literals(*fields) -> str:
    return ", ".join("NULL" if field is None else repr(field) for field in fields)


def statement(event: Event) -> str:
    if event.is_end:
        return f"CLOSE STREAM {event.stream};"
    if event.stream != "t":
        values = literals(event.number, event.time, event.key, event.value)
        return f"INSERT INTO {event.stream} VALUES ({values});"
    slot = event.time % TABLE_SLOTS
    if event.value == DELETING_VALUE:
        return f"DELETE FROM t WHERE ts = {slot};"
    return f"SINK INTO t VALUES ({literals(event.number, slot, event.key, event.value)});"


def batched_statements(history: list[Event], has_table: bool) -> list[str]:
    """Runs of events go in together, through one stream that feeds both, so batches mix sides."""
    statements = [f"CREATE STREAM mixed (side VARCHAR, {COLUMNS});"]
    for side in "lr":
        statements.append(
            f"INSERT INTO {side} SELECT n, ts, k, v FROM mixed WHERE side = '{side}';"
        )
    waiting = []
    for event in history:
        if event.stream == "t" and not has_table:
            continue
        if event.stream != "t" and not event.is_end:
            fields = (event.stream, event.number, event.time, event.key, event.value)
            waiting.append(f"({literals(*fields)})")
            continue
        if waiting:
            statements.append(f"INSERT INTO mixed VALUES {', '.join(waiting)};")
            waiting.clear()
        statements.append(statement(event))
    return statements


def apply_changes(standing: Counter, output: str, can_retract: bool) -> None:
    for change in map(parse_json, output.splitlines()):
        is_retraction = change.pop("$op", "+") == "-"
        row = Row(**change)
        assert not is_retraction or (can_retract and standing[row] > 0), f"{row} is retracted"
        standing[row] += -1 if is_retraction else 1


def test_after_each_event_the_rows_of_the_model_stand(seed):
    case = random_case(Random(seed))
    steps = [f"{statement(event)}\n.print next" for event in case.history]
    *after_events, at_end = case.output(steps).split("next\n")

    standing = Counter()
    for event, output in zip(case.history, after_events, strict=True):
        apply_changes(standing, output, case.query.can_retract)
        assert +standing == Counter(case.query.rows(case.history[: event.number])), event
    assert at_end == ""


def test_batches_and_restores_change_no_byte(seed):
    case = random_case(Random(seed))
    one_by_one = [statement(event) for event in case.history]
    expected = case.output(one_by_one)
    assert case.output(one_by_one, "--check-restore") == expected

    batched = batched_statements(case.history, has_table=" t y " in case.query.sql)
    for options in WAYS_TO_RUN:
        assert case.output(batched, *options) == expected
