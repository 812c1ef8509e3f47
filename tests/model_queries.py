"""Random continuous queries, each as SQL and as a function of the history in relation_model.

They read the streams `l` and `r` and the table `t`. Every query has the columns of Row, so that
any can be stacked on any other.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from typing import NamedTuple

import relation_model as model
from relation_model import Event, Input, Join, groups


class Row(NamedTuple):
    k: str | None
    a: int | None
    b: int | None
    c: int


@dataclass(frozen=True)
class Query:
    sql: str
    rows: Callable[[list[Event]], list[Row]]
    can_retract: bool = False


def select(*items: str) -> str:
    named = (f"{item} AS {name}" for item, name in zip(items, Row._fields, strict=True))
    return f"SELECT {', '.join(named)}"


def equal(x, y) -> bool:
    return x is not None and x == y


def less(x, y) -> bool:
    return x is not None and y is not None and x < y


def sort_key(value: int | None, is_descending: bool) -> float:
    number = -math.inf if value is None else value
    return -number if is_descending else number


KINDS = ["INNER", "LEFT", "RIGHT", "FULL"]
KEYED_CONDITIONS = {
    "x.k = y.k": lambda x, y: equal(x.key, y.key),
    "y.k = x.k AND x.v < y.v": lambda x, y: equal(x.key, y.key) and less(x.value, y.value),
    "x.k = y.k AND x.v > 1": lambda x, y: equal(x.key, y.key) and less(1, x.value),
    "x.k = y.k AND y.v < 4": lambda x, y: equal(x.key, y.key) and less(y.value, 4),
}
CONDITIONS = {
    **KEYED_CONDITIONS,
    "x.k = y.k AND x.v = y.v": lambda x, y: equal(x.key, y.key) and equal(x.value, y.value),
    "(x.v = y.v OR x.k IS NULL)": lambda x, y: equal(x.value, y.value) or x.key is None,
    "x.k IS NOT DISTINCT FROM y.k": lambda x, y: x.key == y.key,
}
PAIR = select("COALESCE(x.k, y.k)", "x.v", "y.v", "COALESCE(x.n, 0) * 100 + COALESCE(y.n, 0)")
ABSENT = Event(0, "", 0)

# Each is given the values that are not NULL.
AGGREGATES = {
    "COUNT({})": len,
    "COUNT(DISTINCT {})": lambda values: len(set(values)),
    "SUM({})": lambda values: sum(values) if values else None,
    "SUM(DISTINCT {})": lambda values: sum(set(values)) if values else None,
    "MIN({})": lambda values: min(values, default=None),
    "MAX({})": lambda values: max(values, default=None),
    "MAX({0}) FILTER (WHERE {0} < 4)": lambda values: max(
        (value for value in values if value < 4), default=None
    ),
}
ORDERED_AGGREGATES = {
    **AGGREGATES,
    "FIRST_VALUE({})": lambda values: values[0] if values else None,
    "LAST_VALUE({})": lambda values: values[-1] if values else None,
}
RANKS = ["ROW_NUMBER", "RANK", "DENSE_RANK"]
FILTERS = {
    "a IS NULL OR b IS NULL": lambda row: None in (row.a, row.b),
    "a > 1": lambda row: less(1, row.a),
    "b < 4": lambda row: less(row.b, 4),
    "k = 'a'": lambda row: row.k == "a",
}

# An event for the table replaces the row in its slot, or empties the slot if it has this value.
TABLE_SLOTS = 5
DELETING_VALUE = 0


def table_after(history: list[Event]) -> list[Event]:
    changes = [event for event in history if event.stream == "t"]
    latest = {event.time % TABLE_SLOTS: event for event in changes}
    return [event for event in latest.values() if event.value != DELETING_VALUE]


def aggregate(call: str, values) -> int | None:
    return ORDERED_AGGREGATES[call]([value for value in values if value is not None])


def row_of_pair(x: Event | None, y: Event | None) -> Row:
    x, y = x or ABSENT, y or ABSENT
    return Row(x.key or y.key, x.value, y.value, x.number * 100 + y.number)


def source_sql(source: Input) -> str:
    ordered = f"IMPOSE_ORDER({source.stream}, ts, {source.lag})"
    return ordered if source.imposes_order else source.stream


def joined(rest: str, pairs: Callable, can_retract: bool = False) -> Query:
    def rows(history):
        return [row_of_pair(*pair) for pair in pairs(history)]

    return Query(f"{PAIR} FROM {rest}", rows, can_retract)


class ModelQueryMaker:
    def __init__(self, random: Random):
        self.random = random
        self.left, self.right = (
            Input(stream, random.choice([0, 1, 4, 12]), random.random() < 0.3) for stream in "lr"
        )

    def join(self, kinds: list[str], conditions: dict) -> tuple[Join, str]:
        condition = self.random.choice(list(conditions))
        kind = self.random.choice(kinds)
        return Join(self.left, self.right, kind, conditions[condition]), condition

    # ---- Queries over events ----

    def unbounded_join(self) -> Query:
        join, condition = self.join(KINDS, CONDITIONS)
        sides = f"{source_sql(join.left)} x {join.kind} JOIN {source_sql(join.right)} y"
        return joined(f"{sides} ON {condition}", join.unbounded, join.kind != "INNER")

    def interval_join(self) -> Query:
        join, condition = self.join(KINDS, CONDITIONS)
        if self.random.random() < 0.2:
            # Whether a late event is kept long enough to meet itself is left open.
            both = replace(self.left, imposes_order=True)
            join = replace(join, left=both, right=both)
        least = self.random.randint(-8, 3)
        greatest = least + self.random.choice([0, 2, 6, 15])
        bounds = self.random.choice(
            [
                f"y.ts BETWEEN x.ts + {least} AND x.ts + {greatest}",
                f"x.ts >= y.ts - ({greatest}) AND x.ts + {least} <= y.ts",
            ]
        )
        sides = f"{source_sql(join.left)} x {join.kind} JOIN {source_sql(join.right)} y"
        return joined(f"{sides} ON {condition} AND {bounds}", partial(join.within, least, greatest))

    def windows_over_join(self) -> Query:
        join, condition = self.join(["LEFT"], CONDITIONS)
        # A late event would be behind the watermark that the join has passed on.
        join = replace(join, left=replace(self.left, imposes_order=True))
        least, greatest, size = (self.random.randint(*ends) for ends in [(-5, 0), (0, 8), (1, 9)])

        def rows(history):
            pairs = join.within(least, greatest, history)
            windows = groups(pairs, lambda pair: (pair[0].key, model.window_end(pair[0], size)))
            return [
                Row(key, len(group), sum(y is not None for _, y in group), abs(end))
                for (key, end), group in windows.items()
                if end <= join.held_watermark(greatest, history)
            ]

        pairs = f"""SELECT x.ts, x.k, y.n
            FROM {source_sql(join.left)} x LEFT JOIN {source_sql(join.right)} y
            ON {condition} AND y.ts BETWEEN x.ts + {least} AND x.ts + {greatest}"""
        items = select("k", "COUNT(*)", "COUNT(n)", "ABS(window_end)")
        return Query(f"{items} FROM TUMBLE(({pairs}), ts, {size}) GROUP BY k, window_end", rows)

    def window_join(self) -> Query:
        join, condition = self.join(KINDS, CONDITIONS)
        size = self.random.choice([2, 5, 12])
        x, y = (f"TUMBLE({source_sql(side)}, ts, {size})" for side in (join.left, join.right))
        bound = self.random.choice(["window_start", "window_end"])
        rest = f"{x} x {join.kind} JOIN {y} y ON x.{bound} = y.{bound} AND {condition}"
        return joined(rest, partial(join.by_window, size))

    def temporal_join(self) -> Query:
        join, condition = self.join(["INNER", "LEFT"], KEYED_CONDITIONS)
        # How long an old version is kept for late events is left open.
        join = replace(join, left=replace(self.left, imposes_order=True))
        versions = f"SELECT * FROM {source_sql(join.right)}"
        if self.random.random() < 0.5:
            versions = self.one_for_each_key(join.right, "DESC")
        sides = f"{source_sql(join.left)} x {join.kind} JOIN versions FOR SYSTEM_TIME AS OF x.ts y"
        query = joined(f"{sides} ON {condition}", join.as_of)
        return replace(query, sql=f"WITH versions AS ({versions}) {query.sql}")

    def table_join(self) -> Query:
        join, condition = self.join(["INNER", "LEFT"], CONDITIONS)
        stream, mirrored = source_sql(join.left), join.kind.replace("LEFT", "RIGHT")
        sides = [f"{stream} x {join.kind} JOIN t y", f"t y {mirrored} JOIN {stream} x"]
        rest = f"{self.random.choice(sides)} ON {condition}"
        return joined(rest, partial(join.with_table, table_after))

    def over(self) -> Query:
        unit = self.random.choice(["ROWS", "RANGE"])
        reach = self.random.choice([0, 1, 3, 10, math.inf])
        start = {0: "CURRENT ROW", math.inf: "UNBOUNDED PRECEDING"}.get(reach, f"{reach} PRECEDING")
        frames = model.rows_frames if unit == "ROWS" else model.range_frames
        calls = self.random.sample(list(ORDERED_AGGREGATES), 2)
        items = (f"{call.format('v')} OVER w" for call in calls)
        window = f"WINDOW w AS (PARTITION BY k ORDER BY ts {unit} BETWEEN {start} AND CURRENT ROW)"

        def row(event: Event, frame: list[Event]) -> Row:
            results = (aggregate(call, (each.value for each in frame)) for call in calls)
            return Row(event.key, *results, event.number)

        sql = f"{select('k', *items, 'n')} FROM {source_sql(self.left)} {window}"
        return Query(sql, lambda history: [row(*f) for f in frames(self.left, reach, history)])

    def lag(self) -> Query:
        distance, default = self.random.randint(0, 3), self.random.choice([None, -1])
        over = "OVER (PARTITION BY k ORDER BY ts)"
        lag = f"LAG(v, {distance}, {default or 'NULL'}) {over}"

        def rows(history):
            return [
                Row(e.key, so_far[-1 - distance].value, len(so_far), e.number)
                if distance < len(so_far)
                else Row(e.key, default, len(so_far), e.number)
                for e, so_far in model.rows_frames(self.left, math.inf, history)
            ]

        items = select("k", lag, f"ROW_NUMBER() {over}", "n")
        return Query(f"{items} FROM {source_sql(self.left)}", rows)

    def one_for_each_key(self, source: Input, direction: str) -> str:
        rank = f"ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts {direction})"
        return f"SELECT * FROM (SELECT *, {rank} AS rn FROM {source_sql(source)}) WHERE rn = 1"

    def deduplication(self) -> Query:
        direction = self.random.choice(["ASC", "DESC"])
        kept = model.first_of_each_key if direction == "ASC" else model.last_of_each_key

        def rows(history):
            return [Row(e.key, e.value, e.time % 7, e.number) for e in kept(self.left, history)]

        items = select("k", "v", "(ts % 7 + 7) % 7", "n")
        sql = f"{items} FROM ({self.one_for_each_key(self.left, direction)})"
        return Query(sql, rows, can_retract=direction == "DESC")

    def top_n(self) -> Query:
        function, most = self.random.choice(RANKS), self.random.randint(1, 4)
        is_descending, shows_rank, is_by_key = (self.random.random() < 0.5 for _ in range(3))
        size = self.random.choice([None, None, 5, 12])

        def rows(history):
            def partition_of(event: Event) -> tuple:
                return is_by_key and event.key, size and model.window_end(event, size)

            events = self.left.events(history)
            if size:
                events = model.in_closed_windows(self.left, size, history)
            return [
                Row(event.key, event.value, rank if shows_rank else 0, event.number)
                for partition in groups(events, partition_of).values()
                for event, rank in model.ranked(
                    function, partition, lambda event: sort_key(event.value, is_descending)
                )
                if rank <= most
            ]

        source, keys = source_sql(self.left), ["k"] if is_by_key else []
        if size:
            source, keys = f"TUMBLE({source}, ts, {size})", [*keys, "window_start", "window_end"]
        over = f"PARTITION BY {', '.join(keys)} " if keys else ""
        over += f"ORDER BY v {'DESC' if is_descending else 'ASC'}"
        numbered = f"SELECT *, {function}() OVER ({over}) AS rn FROM {source}"
        limit = self.random.choice([f"rn <= {most}", f"rn < {most + 1}"])
        items = select("k", "v", "rn" if shows_rank else "0", "n")
        return Query(f"{items} FROM ({numbered}) WHERE {limit}", rows, can_retract=not size)

    # ---- Queries over other queries, which may be changelogs ----

    def filter(self, below: Query) -> Query:
        condition = self.random.choice(list(FILTERS))

        def rows(history):
            return list(filter(FILTERS[condition], below.rows(history)))

        return Query(f"SELECT * FROM ({below.sql}) WHERE {condition}", rows, below.can_retract)

    def distinct(self, below: Query) -> Query:
        def rows(history):
            return list({Row(row.k, row.a, 0, 0) for row in below.rows(history)})

        items = select("k", "a", "0", "0").replace("SELECT", "SELECT DISTINCT")
        return Query(f"{items} FROM ({below.sql})", rows, below.can_retract)

    def grouping(self, below: Query) -> Query:
        of_a, of_b = self.random.choices(list(AGGREGATES), k=2)
        is_by_key, least_count = self.random.random() < 0.7, self.random.choice([1, 1, 3])

        def rows(history):
            by_key = groups(below.rows(history), lambda row: row.k if is_by_key else "all")
            return [
                Row(
                    key,
                    aggregate(of_a, (row.a for row in group)),
                    aggregate(of_b, (row.b for row in group)),
                    len(group),
                )
                for key, group in by_key.items()
                if len(group) >= least_count
            ]

        items = select(
            "k" if is_by_key else "'all'", of_a.format("a"), of_b.format("b"), "COUNT(*)"
        )
        rest = "GROUP BY k" if is_by_key else ""
        rest += f" HAVING COUNT(*) >= {least_count}" if least_count > 1 else ""
        return Query(f"{items} FROM ({below.sql}) {rest}", rows, can_retract=True)

    def top_n_of(self, below: Query) -> Query:
        """Rows of a changelog have no fixed order of arrival, so those that tie look the same."""
        function, most = self.random.choice(RANKS), self.random.randint(1, 4)
        shows_rank = self.random.random() < 0.5

        def order(row: Row) -> tuple:
            return sort_key(row.a, is_descending=True), row.c % 3

        def rows(history):
            return [
                Row(row.k, row.a, rank if shows_rank else 0, row.c % 3)
                for partition in groups(below.rows(history), lambda row: row.k).values()
                for row, rank in model.ranked(function, partition, order)
                if rank <= most
            ]

        rank = f"{function}() OVER (PARTITION BY k ORDER BY a DESC, c % 3)"
        items = select("k", "a", "rn" if shows_rank else "0", "c % 3")
        sql = f"{items} FROM (SELECT *, {rank} AS rn FROM ({below.sql})) WHERE rn <= {most}"
        return Query(sql, rows, can_retract=True)

    def join_of(self, below: Query) -> Query:
        other, kind = self.grouping(self.over_events()), self.random.choice(KINDS)
        column = self.random.choice(["k", "a"])
        absent = Row(None, None, None, 0)

        def matches(x: Row, y: Row) -> bool:
            return equal(getattr(x, column), getattr(y, column))

        def rows(history):
            pairs = model.plain_join(kind, matches, below.rows(history), other.rows(history))
            filled = ((x or absent, y or absent) for x, y in pairs)
            return [Row(x.k or y.k, x.a, y.b, x.c + y.c) for x, y in filled]

        items = select("COALESCE(x.k, y.k)", "x.a", "y.b", "COALESCE(x.c, 0) + COALESCE(y.c, 0)")
        sides = f"({below.sql}) x {kind} JOIN ({other.sql}) y"
        return Query(f"{items} FROM {sides} ON x.{column} = y.{column}", rows, can_retract=True)

    # ---- Choosing ----

    def over_events(self) -> Query:
        joins = [self.unbounded_join, self.window_join, self.temporal_join, self.table_join]
        joins += [self.interval_join, self.interval_join, self.windows_over_join]
        analytics = [self.over, self.over, self.lag, self.deduplication, self.top_n, self.top_n]
        return self.random.choice(joins + analytics)()

    def query(self) -> Query:
        query = self.over_events()
        stages = [self.filter, self.distinct, self.grouping, self.top_n_of, self.join_of]
        for stage in self.random.choices(stages, k=self.random.choice([0, 0, 1, 2])):
            query = stage(query)
        return query
