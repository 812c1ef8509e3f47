"""StreamCruncher's cycles, slowly: plain lists for the windows, and SQLite for each SELECT."""

import sqlite3
import statistics
from collections import Counter
from dataclasses import dataclass, field

FUNCTIONS = {
    "sum": sum,
    "max": max,
    "median": statistics.median,
}


@dataclass(eq=False)
class Row:
    k: str | None
    v: float | None
    time: int


@dataclass
class Aggregate:
    """Its alias is v, so that a later stage can read it as it would an event."""

    function: str
    is_pinned: bool
    is_entrance_only: bool
    is_difference: bool

    def text(self) -> str:
        pinned = "pinned " * self.is_pinned
        call = f"{self.function}(v{' $diff' * self.is_difference})"
        return f"with {pinned}{call}{' entrance only' * self.is_entrance_only} as v"


@dataclass
class Group:
    entered: list[Row] = field(default_factory=list)
    row: Row | None = None
    baseline: float = 0


@dataclass
class Stage:
    kind: str  # last, time, latest, highest or lowest
    size: int  # for a time window, its max or else 0
    length: int
    is_keyed: bool
    has_update_group: bool
    aggregate: Aggregate | None
    feed: str | None  # new or dead
    least: int | None  # the pre-filter
    held: list[Row] = field(default_factory=list)
    waiting: list[Row] = field(default_factory=list)
    groups: dict = field(default_factory=dict)
    rows: dict = field(default_factory=dict)  # by status

    def text(self) -> str:
        window = f"{self.kind} {self.size}"
        if self.kind == "time":
            window = f"last {self.length} milliseconds" + f" max {self.size}" * (self.size > 0)
        if self.kind in ("highest", "lowest"):
            window += " using v" + " with update group k" * self.has_update_group
        tests = [f"$row_status is {self.feed}"] * bool(self.feed)
        tests += [f"v >= {self.least}"] * (self.least is not None)
        where = f"where {' and '.join(tests)}" * bool(tests)
        aggregate = self.aggregate.text() if self.aggregate else ""
        return f"(partition {'by k' * self.is_keyed} store {window} {aggregate} {where})"

    def key_of(self, row):
        return row.k if self.is_keyed else None

    def window(self, key):
        return [row for row in self.held if self.key_of(row) == key]

    def passes(self, row) -> bool:
        return self.least is None or (row.v is not None and row.v >= self.least)

    def next_due(self):
        return min(
            (row.time + self.length for row in self.held if self.kind == "time"), default=None
        )

    def take_waiting(self):
        """The rows that this cycle has room for."""
        rooms, taken = {}, []
        for row in self.waiting:
            key = self.key_of(row)
            room = self.size if self.kind in ("time", "latest") and self.size else len(self.waiting)
            if self.kind == "last":
                room = max(self.size - len(self.window(key)), 1)
            rooms[key] = rooms.get(key, room) - 1
            taken += [row] * (rooms[key] >= 0)
        self.waiting = [row for row in self.waiting if row not in taken]
        return taken

    def admit(self, row):
        if self.kind in ("highest", "lowest"):
            if row.v is None:
                return
            if self.has_update_group:
                self.held = [other for other in self.held if other.k != row.k]
        others = self.window(self.key_of(row))
        self.held.append(row)
        if self.kind == "latest" or len(others) != self.size or not others:
            return
        if self.kind == "time":
            self.held.remove(min(others, key=lambda other: other.time))
        else:
            sign = {"last": 0, "highest": 1, "lowest": -1}[self.kind]
            self.held.remove(min([*others, row], key=lambda other: sign * (other.v or 0)))

    def compute(self, group, key, entered, left):
        aggregate = self.aggregate
        group.entered += entered
        rows = group.entered if aggregate.is_entrance_only else self.window(key)
        values = [row.v for row in rows if row.v is not None]
        is_count = aggregate.function == "count"
        value = len(rows) if is_count else FUNCTIONS[aggregate.function](values) if values else None
        if not aggregate.is_difference or aggregate.function == "max":
            return value
        applied = entered if aggregate.is_entrance_only else entered + left
        difference, group.baseline = (value or 0) - group.baseline, value or 0
        stands = not is_count and values and all(row.v is None for row in applied)
        return group.row.v if stands else difference

    def update_aggregates(self, before, now):
        entered = [row for row in self.held if row not in before]
        left = [row for row in before if row not in self.held]
        touched = list(dict.fromkeys(map(self.key_of, left + entered)))
        for key in touched:
            if not self.window(key) and not self.aggregate.is_pinned:
                del self.groups[key]
                continue
            group = self.groups.setdefault(key, Group())
            changes = [[row for row in rows if self.key_of(row) == key] for rows in (entered, left)]
            value = self.compute(group, key, *changes)
            if not group.row or value is None or value != group.row.v:
                group.row = Row(key, value, now)
        return touched

    def visible(self):
        return [group.row for group in self.groups.values()] if self.aggregate else list(self.held)

    def cycle(self, arrivals, now):
        held, shown = list(self.held), self.visible()
        if self.kind == "latest":
            self.held = []
        if self.kind == "time":
            self.held = [row for row in self.held if row.time + self.length > now]
        self.waiting += [Row(row.k, row.v, row.time) for row in arrivals if self.passes(row)]
        for row in self.take_waiting():
            self.admit(row)
        touched = self.update_aggregates(held, now) if self.aggregate else []
        live = self.visible()
        self.rows = {
            "new": [row for row in live if row not in shown],
            "old": [row for row in live if row in shown],
            "dead": [row for row in shown if row not in live],
        }
        for status in ("new", "dead") if touched else ():
            self.rows[status].sort(key=lambda row: touched.index(row.k))


class Query:
    """`chains` has a stream's name and the stages for each table that `sql` reads."""

    def __init__(self, chains: dict[str, tuple[str, list[Stage]]], sql: str):
        self.chains, self.sql, self.now = chains, sql, 0
        self.stages = [stage for _, stages in chains.values() for stage in stages]
        self.database = sqlite3.connect(":memory:")
        self.database.execute("CREATE TABLE limits (name, top)")
        for table in chains:
            self.database.execute(f"CREATE TABLE {table} (k, v, status)")

    def cycle(self, stream=None, event=None) -> Counter:
        for table, (source, stages) in self.chains.items():
            rows = {None: [event] * (source == stream)}
            for stage in stages:
                stage.cycle(rows[stage.feed], self.now)
                rows = stage.rows
            self.database.execute(f"DELETE FROM {table}")
            listed = [(row.k, row.v, status) for status in rows for row in rows[status]]
            self.database.executemany(f"INSERT INTO {table} VALUES (?, ?, ?)", listed)
        return Counter(self.database.execute(self.sql))

    def advance(self, time: int) -> Counter:
        output = Counter()
        while True:
            dues = [due for stage in self.stages if (due := stage.next_due()) is not None]
            dues += [self.now] * any(stage.waiting for stage in self.stages)
            if not dues or min(dues) > time:
                self.now = time
                return output
            self.now = max(self.now, min(dues))
            output += self.cycle()

    def insert(self, stream: str, k, v) -> Counter:
        event = Row(k, v, self.now)
        chains = self.chains.values()
        if not any(source == stream and stages[0].passes(event) for source, stages in chains):
            return Counter()
        return self.cycle(stream, event) + self.advance(self.now)
