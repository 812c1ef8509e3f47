"""Seeded random streams, compared with the reference model after every event."""

import re
from dataclasses import dataclass, replace
from random import Random

from driver import lines_of, mapping, parse_json, run, write
from window_model import Event, Model, Shape, Window

KEYS = ["a", "b", "a key too long to be kept inline", None]
COLUMNS = "n INT, ts BIGINT, k VARCHAR, v INT"
UNWANTED_VALUE = 0
# Aggregates that keep a few numbers, and those that keep rows, take different paths.
AGGREGATES = {
    "COUNT(*)": len,
    "COUNT(DISTINCT v)": lambda events: len(set(values(events))),
    "SUM(v)": lambda events: sum(values(events)) if values(events) else None,
    "MIN(v)": lambda events: min(values(events), default=None),
    "MAX(ts)": lambda events: max(event.time for event in events),
    "FIRST_VALUE(v)": lambda events: next(iter(values(events)), None),
    "LAST_VALUE(n)": lambda events: events[-1].number,
    "LISTAGG(CAST(n AS VARCHAR))": lambda events: ",".join(str(event.number) for event in events),
}


def values(events: list[Event]) -> list[int]:
    return [event.value for event in events if event.value is not None]


@dataclass(frozen=True)
class Case:
    shape: Shape
    lag: int
    imposes_order: bool
    aggregates: list[str]
    events: list[Event]

    def model(self) -> Model:
        return Model(self.shape, self.lag, self.imposes_order, UNWANTED_VALUE)

    def columns(self) -> str:
        watermark = f", WATERMARK FOR ts AS ts - {self.lag}"
        return COLUMNS if self.imposes_order else COLUMNS + watermark

    def query(self) -> str:
        source = f"IMPOSE_ORDER(s, ts, {self.lag})" if self.imposes_order else "s"
        size, step, offset = self.shape.size, self.shape.step, self.shape.offset
        window = {
            "TUMBLE": f"TUMBLE(wanted, ts, {size}, {offset})",
            "HOP": f"HOP(wanted, ts, {step}, {size}, {offset})",
            "CUMULATE": f"CUMULATE(wanted, ts, {step}, {size}, {offset})",
            "SESSION": f"SESSION(TABLE wanted PARTITION BY k, ts, {size})",
        }[self.shape.kind]
        return f"""
            WITH wanted AS (SELECT * FROM {source} WHERE v IS DISTINCT FROM {UNWANTED_VALUE})
            SELECT window_start, window_end, k, {", ".join(self.aggregates)}
            FROM {window} GROUP BY window_start, window_end, k;"""

    def rows_of(self, windows: list[Window]) -> list[list]:
        return [
            [window.start, window.end, window.key]
            + [AGGREGATES[name](window.events) for name in self.aggregates]
            for window in windows
        ]


def random_events(random: Random) -> list[Event]:
    disorder = random.choice([0, 3, 10, 40])
    now = random.choice([-60, 0, 10**12])
    events = []
    for number in range(1, random.randint(2, 90)):
        now += random.choices([0, 1, 3, 25, 1000], weights=[30, 40, 20, 5, 1])[0]
        time = now - random.choice([0, random.randint(0, disorder)])
        events.append(Event(number, time, random.choice(KEYS), random.choice([None, *range(6)])))
    return events


def random_case(random: Random) -> Case:
    step = random.randint(1, 6)
    kind = random.choice(["TUMBLE", "HOP", "CUMULATE", "SESSION"])
    return Case(
        shape=Shape(kind, step * random.randint(1, 5), step, random.randint(-7, 7)),
        lag=random.choice([0, 1, 4, 12]),
        imposes_order=random.random() < 0.4,
        aggregates=random.sample(list(AGGREGATES), random.randint(1, 4)),
        events=random_events(random),
    )


def insert(event: Event) -> str:
    fields = (event.number, event.time, event.key, event.value)
    literals = ("NULL" if field is None else repr(field) for field in fields)
    return f"INSERT INTO s VALUES ({', '.join(literals)});"


def record(event: Event) -> str:
    fields = (event.number, event.time, event.key, event.value)
    return ",".join("" if field is None else str(field) for field in fields)


def parse_rows(text: str) -> list[list]:
    return [list(parse_json(line).values()) for line in text.splitlines()]


def late_count(notices: str) -> int:
    return sum(map(int, re.findall(r"dropped (\d+) late row", notices)))


def run_on_file(case: Case, *options):
    write("s.csv", lines_of("n,ts,k,v", *map(record, case.events)))
    return run(mapping("s", case.columns(), "s.csv") + case.query(), "--format", "jsonl", *options)


def test_each_event_closes_the_windows_that_the_model_does(seed):
    random = Random(seed)
    case = random_case(random)
    steps = (f"{insert(event)}\n.print next" for event in case.events)
    script = lines_of(f"CREATE STREAM s ({case.columns()});", case.query(), *steps)
    outcome = run(script, "--format", "jsonl", *random.choice([[], ["--check-restore"]]))

    model = case.model()
    *after_events, at_end = outcome.out.split("next\n")
    for event, output in zip(case.events, after_events, strict=True):
        assert parse_rows(output) == case.rows_of(model.push(event)), f"{event} in {case.query()}"
    assert parse_rows(at_end) == case.rows_of(model.end())
    assert late_count(outcome.err) == len(model.late)


def test_batches_give_the_rows_of_the_model_and_a_lag_that_loses_none(seed):
    random = Random(seed)
    case = random_case(random)
    outcome = run_on_file(case, "--batch-rows", random.choice([2, 7, 2048]))

    model = case.model()
    windows = [window for event in case.events for window in model.push(event)] + model.end()
    assert parse_rows(outcome.out) == case.rows_of(windows), case.query()
    assert late_count(outcome.err) == len(model.late)

    if model.late:
        advised_lag = int(re.search(r"a lag of (\d+)", outcome.err)[1])
        assert run_on_file(replace(case, lag=advised_lag)).err == ""
