"""A table of random events, as CSV and as JSON lines."""

import json
from datetime import datetime, timedelta
from decimal import Decimal
from random import Random

from driver import lines_of

COLUMNS = {
    "ts": "TIMESTAMP",
    "k": "VARCHAR",
    "s": "VARCHAR",
    "g": "BIGINT",
    "n": "BIGINT",
    "d": "DECIMAL(10, 2)",
    "wide": "DECIMAL(26, 4)",
    "x": "DOUBLE",
    "b": "BOOLEAN",
}
DECLARATION = ", ".join(f"{name} {sql_type}" for name, sql_type in COLUMNS.items())
MOST_DISORDER_SECONDS = 5

# Text of up to 12 bytes is kept inline, and longer text is first compared by its prefix.
KEYS = ["a", "b", "", "twelve bytes", "twelve bytes+", "a long key, the same up to here: 1"]
KEYS += ["a long key, the same up to here: 2"]
WORDS = ["a", "ab", "B", " ", "é", "日本", ",", '"', "\n", "\\", "'", "%", "several plain words"]


def random_row(random: Random, time: datetime, null_share: float) -> dict:
    row = {
        "k": random.choice(KEYS),
        "s": "".join(random.choices(WORDS, k=random.randint(0, 4))),
        "g": random.randint(-2, 3),
        "n": random.randint(-1000, 1000),
        "d": Decimal(random.randint(-5000, 5000)).scaleb(-2),
        "wide": Decimal(random.randint(-(10**22), 10**22)).scaleb(-4),
        "x": random.randint(-400, 400) / 8,  # eighths add exactly, so in any order
        "b": random.random() < 0.5,
    }
    nulls = {name: None for name in row if random.random() < null_share}
    return {"ts": time, **row, **nulls}


def random_rows(random: Random) -> list[dict]:
    count = random.choices([0, 1, 20, 300, 2500], weights=[1, 1, 10, 20, 3])[0]
    null_share = random.choice([0, 0.1, 0.5])
    now = random.choice([datetime(1969, 12, 31, 23, 59, 30), datetime(2024, 2, 29, 23, 59)])
    rows = []
    for _ in range(count):
        now += timedelta(seconds=random.choices([0, 0.25, 1, 9], weights=[8, 8, 3, 1])[0])
        disorder = timedelta(seconds=random.choice([0, random.randint(0, MOST_DISORDER_SECONDS)]))
        rows.append(random_row(random, now - disorder, null_share))
    return rows


def csv_field(value) -> str:
    if isinstance(value, str) and (not value or set(value) & set(',"\n')):
        return '"' + value.replace('"', '""') + '"'
    return "" if value is None else str(value)


def as_csv(rows: list[dict]) -> str:
    return lines_of(",".join(COLUMNS), *(",".join(map(csv_field, row.values())) for row in rows))


def json_record(random: Random, row: dict) -> str:
    """Now and then the keys change order, NULLs are left out, and text is escaped to ASCII."""
    is_unusual = random.random() < 0.1
    items = list(row.items())
    if is_unusual:
        items = [item for item in random.sample(items, len(items)) if item[1] is not None]

    def text_of(value) -> str:
        if isinstance(value, Decimal):
            return str(value)
        return json.dumps(value, default=datetime.isoformat, ensure_ascii=is_unusual)

    return "{" + ",".join(f'"{name}":{text_of(value)}' for name, value in items) + "}"


def as_json_lines(random: Random, rows: list[dict]) -> str:
    return lines_of(*(json_record(random, row) for row in rows))
