"""What watermarks and windows mean, written to be plainly right and with no thought of speed.

The model keeps every event of every open window, and aggregates only when a window closes.
"""

import math
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Event:
    number: int  # in order of arrival
    time: int
    key: str | None
    value: int | None


@dataclass
class Window:
    start: int
    end: int
    key: str | None
    events: list[Event] = field(default_factory=list)


@dataclass(frozen=True)
class Shape:
    kind: str
    size: int  # for SESSION, the gap
    step: int
    offset: int

    def bounds_holding(self, time: int) -> list[tuple[int, int]]:
        """Tries every start that is near enough."""
        near = range(time - self.size + 1, time + 1)
        spacing = self.step if self.kind == "HOP" else self.size
        starts = [start for start in near if (start - self.offset) % spacing == 0]
        if self.kind != "CUMULATE":
            return [(start, start + self.size) for start in starts]
        [start] = starts
        ends = range(start + self.step, start + self.size + 1, self.step)
        return [(start, end) for end in ends if time < end]


class Model:
    """A watermark, then a filter, then windows by key."""

    def __init__(self, shape: Shape, lag: int, imposes_order: bool, unwanted_value: int):
        self.shape = shape
        self.lag = lag
        self.imposes_order = imposes_order
        self.unwanted_value = unwanted_value
        self.watermark = -math.inf
        self.open: list[Window] = []
        self.late: list[Event] = []

    def push(self, event: Event) -> list[Window]:
        """The windows that the event closes."""
        place = self.place_in_session if self.shape.kind == "SESSION" else self.place_in_windows
        is_dropped = self.imposes_order and event.time < self.watermark
        if is_dropped or (event.value != self.unwanted_value and not place(event)):
            self.late.append(event)
        return self.advance(event.time - self.lag)

    def end(self) -> list[Window]:
        return self.advance(math.inf)

    def advance(self, watermark: float) -> list[Window]:
        self.watermark = max(self.watermark, watermark)
        closed = [window for window in self.open if window.end <= self.watermark]
        self.open = [window for window in self.open if window.end > self.watermark]
        return sorted(closed, key=lambda window: (window.end, window.events[0].number))

    def place_in_windows(self, event: Event) -> bool:
        bounds = self.shape.bounds_holding(event.time)
        still_open = [(start, end) for start, end in bounds if end > self.watermark]
        for start, end in still_open:
            self.window_for(start, end, event.key).events.append(event)
        return bool(still_open)

    def window_for(self, start: int, end: int, key: str | None) -> Window:
        for window in self.open:
            if (window.start, window.end, window.key) == (start, end, key):
                return window
        self.open.append(Window(start, end, key))
        return self.open[-1]

    def place_in_session(self, event: Event) -> bool:
        own = Window(event.time, event.time + self.shape.size, event.key, [event])
        touched = [
            window
            for window in self.open
            if window.key == own.key and window.start <= own.end and own.start <= window.end
        ]
        parts = [own, *touched]
        events = sorted((each for part in parts for each in part.events), key=lambda e: e.number)
        merged = Window(min(p.start for p in parts), max(p.end for p in parts), own.key, events)
        if merged.end <= self.watermark:
            return False
        self.open = [window for window in self.open if window not in touched] + [merged]
        return True
