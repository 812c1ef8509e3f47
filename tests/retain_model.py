"""A reference model of sliding and batch windows: plain lists, searched afresh for each event."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Row:
    n: int  # tells equal rows apart
    k: str | None
    u: int | None
    v: int | None
    x: int  # what a span is measured on


@dataclass
class Change:
    """What one tick does to the window."""

    left: list[Row] = field(default_factory=list)
    entered: list[Row] = field(default_factory=list)
    left_after: list[Row] = field(default_factory=list)


@dataclass(frozen=True)
class Rule:
    kind: str  # last, first, best, recent, span or latest
    size: int = 0
    key: tuple[str, ...] = ()
    highest: bool = True
    evicts_newest: bool = True
    null_is_worst: bool = True

    def peers(self, row: Row, held: list[Row]) -> list[Row]:
        return [other for other in held if key_of(other, self.key) == key_of(row, self.key)]

    def badness(self, row: Row) -> tuple:
        null = (row.v is None) == self.null_is_worst
        value = -(row.v or 0) if self.highest else row.v or 0
        return null, value

    def victims(self, arrival: Row, held: list[Row]) -> list[Row]:
        peers = self.peers(arrival, held)
        if self.kind == "span":
            fresh = (at for at, row in enumerate(peers) if row.x > arrival.x - self.size)
            return peers[: next(fresh, len(peers))]
        if self.kind not in ("last", "best") or len(peers) <= self.size:
            return []
        if self.kind == "last":
            return peers[:1]
        return [max(reversed(peers) if self.evicts_newest else peers, key=self.badness)]


def key_of(row: Row, key: tuple[str, ...]) -> tuple:
    return tuple(getattr(row, name) for name in key)


@dataclass
class Sliding:
    rules: list[Rule]
    in_turn: bool = True
    shows_losers: bool = False
    held: list[Row] = field(default_factory=list)
    arrived: dict[Row, int] = field(default_factory=dict)

    def due(self, row: Row) -> float:
        lengths = [rule.size for rule in self.rules if rule.kind == "recent"]
        return self.arrived[row] + min(lengths, default=float("inf"))

    def drop(self, rows: list[Row]) -> list[Row]:
        self.held = [row for row in self.held if row not in rows]
        return rows

    def next_due(self) -> float:
        return min(map(self.due, self.held), default=float("inf"))

    def fire(self, now: int) -> Change:
        return Change(self.drop([row for row in self.held if self.due(row) == now]))

    def push(self, row: Row, now: int) -> Change:
        change = Change()
        if any(rule.kind == "latest" for rule in self.rules):
            change.left = self.drop(self.held)
        firsts = (rule for rule in self.rules if rule.kind == "first")
        if any(len(rule.peers(row, self.held)) >= rule.size for rule in firsts):
            return change
        self.arrived[row] = now
        with_arrival = self.held = [*self.held, row]
        for rule in self.rules:
            victims = rule.victims(row, self.held if self.in_turn else with_arrival)
            is_late = rule.kind == "best" and self.shows_losers
            gone = self.drop([victim for victim in victims if victim in self.held])
            (change.left_after if is_late else change.left).extend(gone)
        if row in change.left:
            change.left.remove(row)
        else:
            change.entered.append(row)
        return change


@dataclass
class KeyBatches:
    anchor: int
    end: int | None = None
    open: list[Row] = field(default_factory=list)
    released: list[Row] = field(default_factory=list)


@dataclass
class Batched:
    kind: str  # count, clock or column
    size: int
    key: tuple[str, ...] = ()
    anchor: int | None = 0  # None for each key's first row
    enters_at_once: bool = False
    keys: dict[tuple, KeyBatches] = field(default_factory=dict)

    def turn_over(self, batches: KeyBatches, change: Change) -> None:
        change.left += batches.open if self.enters_at_once else batches.released
        batches.released = [] if self.enters_at_once else batches.open
        change.entered += batches.released
        batches.open = []

    def next_due(self) -> float:
        busy = (each for each in self.keys.values() if each.open or each.released)
        return min((each.end for each in busy if self.kind == "clock"), default=float("inf"))

    def fire(self, now: int) -> Change:
        change = Change()
        for batches in self.keys.values():
            if batches.end == now:
                self.turn_over(batches, change)
                batches.end += self.size
        return change

    def push(self, row: Row, now: int) -> Change:
        change = Change()
        time = row.x if self.kind == "column" else now
        fresh = KeyBatches(time if self.anchor is None else self.anchor)
        batches = self.keys.setdefault(key_of(row, self.key), fresh)
        if self.kind == "count":
            is_over = len(batches.open) == self.size
        else:
            is_over = batches.end is None or time >= batches.end
        if is_over:
            self.turn_over(batches, change)
            batches.end = time + self.size - (time - batches.anchor) % self.size
        batches.open = [*batches.open, row]
        if self.enters_at_once:
            change.entered.append(row)
        elif self.kind == "count" and len(batches.open) == self.size:
            self.turn_over(batches, change)
        return change


def advance(window: Sliding | Batched, time: int) -> list[tuple[int, Change]]:
    """The instants up to `time` at which something is due, each with its change."""
    changes = []
    while (due := window.next_due()) <= time:
        changes.append((due, window.fire(due)))
    return changes
