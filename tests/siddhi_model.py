"""Siddhi's windows, joins and select clause, one event at a time and with a copy for each key."""

from dataclasses import dataclass, field

CURRENT, EXPIRED, RESET = "+", "-", "reset"


@dataclass
class Window:
    """Gives the bundle of an arrival or of an instant. An event is a dict."""

    kind: str
    size: int
    held: list = field(default_factory=list)
    filling: list = field(default_factory=list)
    end: int | None = None

    def text(self) -> str:
        arguments = f"{self.size}, v" if self.kind == "sort" else self.size
        return f"#window.{self.kind}({arguments})" if self.kind else ""

    def release(self) -> list:
        expired = [(EXPIRED, event) for event in self.held]
        self.held, self.filling = self.filling, []
        return [*expired, (RESET, None), *((CURRENT, event) for event in self.held)]

    def arrive(self, event: dict) -> list:
        if not self.kind:
            return [(CURRENT, event)]
        if self.kind.endswith("Batch"):
            self.filling.append(event)
            self.end = self.end or event["time"] + self.size
            is_full = self.kind == "lengthBatch" and len(self.filling) == self.size
            return self.release() if is_full else []
        self.held.append(event)
        if self.kind == "time" or len(self.held) <= self.size:
            return [(CURRENT, event)]
        if self.kind == "length":
            return [(EXPIRED, self.held.pop(0)), (CURRENT, event)]
        last = max(range(len(self.held)), key=lambda at: (self.held[at]["v"], at))
        return [(CURRENT, event), (EXPIRED, self.held.pop(last))]

    def reach(self, now: int) -> list:
        if self.kind == "timeBatch" and now == self.end:
            self.end += self.size
            return self.release()
        bundle = []
        while self.kind == "time" and self.held and self.held[0]["time"] + self.size == now:
            bundle.append((EXPIRED, self.held.pop(0)))
        return bundle


@dataclass
class Query:
    sides: list[tuple[str, str, int]]  # a stream, and its window's kind and size
    join: str
    events: str
    aggregates: bool
    is_grouped: bool
    has_having: bool
    is_partitioned: bool

    def text(self) -> str:
        sides = [
            f"{stream}{Window(kind, size).text()} as {alias}"
            for (stream, kind, size), alias in zip(self.sides, "ab", strict=False)
        ]
        source = f" {self.join} ".join(sides) + (" on a.g == b.g" if self.join else "")
        query = (
            f"from {source} select a.v as v{', b.v as w' * bool(self.join)}"
            f"{', count() as n, sum(a.v) as s, min(a.v) as low' * self.aggregates}"
            f"{' group by a.g' * self.is_grouped}{' having v != 2' * self.has_having}"
            f" return {self.events} events;"
        )
        return (
            f"partition with (k of S, k of T) begin {query} end;" if self.is_partitioned else query
        )


class Copy:
    """One key's copy of a query."""

    def __init__(self, query: Query):
        self.query = query
        self.windows = [Window(kind, size) for _, kind, size in query.sides]
        self.groups: dict = {}

    def pair(self, side: int, bundle: list) -> list:
        if not self.query.join:
            return [(sign, event, None) for sign, event in bundle]
        is_preserved = self.query.join.startswith(("full", ("left", "right")[side]))
        pairs = []
        for sign, event in bundle:
            if sign == RESET:
                pairs.append((sign, None, None))
                continue
            held = self.windows[1 - side].held
            partners = [other for other in held if other["g"] == event["g"] is not None]
            for partner in partners or [{}] * is_preserved:
                pairs.append((sign, partner, event) if side else (sign, event, partner))
        return pairs

    def select(self, side: int, bundle: list) -> list[dict]:
        query = self.query
        rows: dict = {}
        for place, (sign, left, right) in enumerate(self.pair(side, bundle)):
            if sign == RESET:
                self.groups.clear()
                continue
            group = left.get("g") if query.is_grouped else None
            row = {"$op": "-"} if sign == EXPIRED else {}
            row |= {"v": left.get("v")} | ({"w": right.get("v")} if query.join else {})
            if query.aggregates:
                values = self.groups.setdefault(group, [])
                (values.append if sign == CURRENT else values.remove)(left["v"])
                row |= {
                    "n": len(values),
                    "s": sum(values) or None,
                    "low": min(values, default=None),
                }
            is_excluded = query.events == ("expired" if sign == CURRENT else "current")
            if not is_excluded and not (query.has_having and row["v"] == 2):
                rows[group if query.aggregates or query.is_grouped else place] = row
        return list(rows.values())

    def process(self, side: int, bundle: list) -> list[dict]:
        """In a join, each event's pairs are a bundle of their own."""
        if not self.query.join:
            return self.select(side, bundle)
        if not self.windows[side].kind and bundle:
            bundle = [*bundle, (EXPIRED, bundle[0][1])]
        return [row for entry in bundle for row in self.select(side, [entry])]


class Model:
    def __init__(self, query: Query):
        self.query = query
        self.copies: dict = {}
        self.now = 0

    def insert(self, stream: str, event: dict) -> list[dict]:
        key = event["k"] if self.query.is_partitioned else "all"
        if key is None:
            return []
        copy = self.copies.setdefault(key, Copy(self.query))
        rows = []
        for side, window in enumerate(copy.windows):
            if self.query.sides[side][0] == stream:
                rows += copy.process(side, window.arrive(event | {"time": self.now}))
        return rows

    def advance(self, time: int) -> list[dict]:
        rows = []
        while self.now < time:
            self.now += 1
            for copy in self.copies.values():
                for side, window in enumerate(copy.windows):
                    rows += copy.process(side, window.reach(self.now))
        return rows
