"""What joins, OVER and ranks mean, written to be plainly right and with no thought of speed.

Nothing here keeps state. Each function takes all that has happened so far, and works out from
scratch which rows stand.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Event:
    number: int  # in order of arrival, over all streams
    stream: str
    time: float  # infinite for the end of the stream
    key: str | None = None
    value: int | None = None

    @property
    def is_end(self) -> bool:
        return self.time == math.inf


@dataclass(frozen=True)
class Input:
    stream: str
    lag: int
    imposes_order: bool

    def watermark(self, history: list[Event]) -> float:
        times = [event.time for event in history if event.stream == self.stream]
        return max(times, default=-math.inf) - self.lag

    def events(self, history: list[Event]) -> list[Event]:
        if self.imposes_order:
            return self.punctual_events(history)
        return [event for event in history if event.stream == self.stream and not event.is_end]

    def punctual_events(self, history: list[Event]) -> list[Event]:
        own = [event for event in history if event.stream == self.stream and not event.is_end]
        return [event for event in own if event.time >= self.watermark(before(event, history))]


def before(event: Event, history: list[Event]) -> list[Event]:
    return history[: event.number - 1]


def groups(rows: list, key: Callable) -> dict[object, list]:
    return {each: [row for row in rows if key(row) == each] for each in map(key, rows)}


def in_time_order(events: list[Event]) -> list[Event]:
    return sorted(events, key=lambda event: (event.time, event.number))


def window_end(event: Event, size: int) -> int:
    return event.time // size * size + size


# ---- Joins. Each gives pairs, with None for the missing side of a padded row. ----


def with_padding(pairs: list[tuple], kind: str, lefts: list, rights: list) -> list[tuple]:
    """Adds those of `lefts` and `rights` that the kind of join preserves and no pair has."""
    lone_lefts = [(x, None) for x in lefts if all(x != left for left, _ in pairs)]
    lone_rights = [(None, y) for y in rights if all(y != right for _, right in pairs)]
    padding = {"LEFT": lone_lefts, "RIGHT": lone_rights, "FULL": lone_lefts + lone_rights}
    return pairs + padding.get(kind, [])


def plain_join(kind: str, matches: Callable, lefts: list, rights: list) -> list[tuple]:
    pairs = [(x, y) for x in lefts for y in rights if matches(x, y)]
    return with_padding(pairs, kind, lefts, rights)


@dataclass(frozen=True)
class Join:
    left: Input
    right: Input
    kind: str
    matches: Callable[[Event, Event], bool]

    def unbounded(self, history: list[Event]) -> list[tuple]:
        lefts, rights = self.left.events(history), self.right.events(history)
        return plain_join(self.kind, self.matches, lefts, rights)

    def within(self, least_gap: int, greatest_gap: int, history: list[Event]) -> list[tuple]:
        def left_has_expired(x: Event, past: list[Event]) -> bool:
            return self.right.watermark(past) > x.time + greatest_gap

        def right_has_expired(y: Event, past: list[Event]) -> bool:
            return self.left.watermark(past) > y.time - least_gap

        def meet(x: Event, y: Event) -> bool:
            if not least_gap <= y.time - x.time <= greatest_gap or not self.matches(x, y):
                return False
            if x.number < y.number:
                return not left_has_expired(x, before(y, history))
            return not right_has_expired(y, before(x, history))

        lefts, rights = self.left.events(history), self.right.events(history)
        return with_padding(
            [(x, y) for x in lefts for y in rights if meet(x, y)],
            self.kind,
            [x for x in lefts if left_has_expired(x, history)],
            [y for y in rights if right_has_expired(y, history)],
        )

    def held_watermark(self, greatest_gap: int, history: list[Event]) -> float:
        """That of the left time above a time-bounded join which preserves the left side."""
        times = [x.time for x in self.left.events(history)]
        kept = [time for time in times if self.right.watermark(history) <= time + greatest_gap]
        return min([self.left.watermark(history), *kept])

    def by_window(self, size: int, history: list[Event]) -> list[tuple]:
        def is_closed(event: Event, past: list[Event]) -> bool:
            return window_end(event, size) <= min(
                self.left.watermark(past), self.right.watermark(past)
            )

        def released(side: Input) -> list[Event]:
            placed = [e for e in side.events(history) if not is_closed(e, before(e, history))]
            return [event for event in placed if is_closed(event, history)]

        def meet(x: Event, y: Event) -> bool:
            return window_end(x, size) == window_end(y, size) and self.matches(x, y)

        return plain_join(self.kind, meet, released(self.left), released(self.right))

    def as_of(self, history: list[Event]) -> list[tuple]:
        """A left event is answered once, from what was known when its wait ended."""
        pairs = []
        for x in self.left.events(history):
            pasts = (history[:count] for count in range(x.number, len(history) + 1))
            known = next((past for past in pasts if self.right.watermark(past) > x.time), None)
            if known:
                versions = in_time_order(self.right.events(known))
                current = [y for y in versions if y.key == x.key and y.time <= x.time][-1:]
                pairs += plain_join(self.kind, self.matches, [x], current)
        return pairs

    def with_table(self, table_after: Callable, history: list[Event]) -> list[tuple]:
        return [
            pair
            for x in self.left.events(history)
            for pair in plain_join(self.kind, self.matches, [x], table_after(before(x, history)))
        ]


# ---- OVER. Each gives the events that have been released, with their frames. ----


def rows_frames(source: Input, preceding: float, history: list[Event]) -> list[tuple]:
    frames = []
    for partition in groups(source.punctual_events(history), lambda event: event.key).values():
        ordered = in_time_order(partition)
        for place, event in enumerate(ordered):
            if event.time <= source.watermark(history):
                frames.append((event, ordered[max(0, place - preceding) : place + 1]))
    return frames


def range_frames(source: Input, length: float, history: list[Event]) -> list[tuple]:
    ordered = in_time_order(source.punctual_events(history))
    return [
        (event, [e for e in ordered if e.key == event.key and 0 <= event.time - e.time <= length])
        for event in ordered
        if event.time < source.watermark(history)
    ]


# ---- Ranks ----


def ranked(function: str, rows: list, order: Callable) -> list[tuple]:
    """The rows of one partition, given in order of arrival, each with its rank."""
    keys = [order(row) for row in rows]

    def rank(place: int) -> int:
        better = [key for key in keys if key < keys[place]]
        ahead = {
            "ROW_NUMBER": len(better) + keys[:place].count(keys[place]),
            "RANK": len(better),
            "DENSE_RANK": len(set(better)),
        }
        return ahead[function] + 1

    return [(row, rank(place)) for place, row in enumerate(rows)]


def in_closed_windows(source: Input, size: int, history: list[Event]) -> list[Event]:
    return [
        event
        for event in source.events(history)
        if source.watermark(before(event, history))
        < window_end(event, size)
        <= source.watermark(history)
    ]


def first_of_each_key(source: Input, history: list[Event]) -> list[Event]:
    return [event for event, frame in rows_frames(source, math.inf, history) if len(frame) == 1]


def last_of_each_key(source: Input, history: list[Event]) -> list[Event]:
    by_key = groups(source.events(history), lambda event: event.key)
    return [in_time_order(events)[-1] for events in by_key.values()]
