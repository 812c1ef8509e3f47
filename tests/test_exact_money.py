"""Sliding sums and averages of DECIMAL prices equal Python's, however many have passed through."""

from decimal import ROUND_HALF_EVEN, Decimal

import pytest

from driver import rows

COUNT = 10_000_000
MULTIPLIER, MODULUS = 48_271, 2_147_483_647
PRICES = f"""
    CREATE VIEW prices AS
    SELECT v, CAST(v * {MULTIPLIER} % {MODULUS} * 0.01 AS DECIMAL(12, 2)) AS price
    FROM generate_series(1, {COUNT});"""


@pytest.mark.release_build
@pytest.mark.parametrize(
    ("source", "held"),
    [
        ("prices [PARTITION BY v % 7 ROWS 100]", 700),
        ("IMPOSE_ORDER(prices, v, 0) [RANGE 30011]", 30011),
    ],
)
def test_ten_million_prices_leave_no_trace(source, held):
    last = range(COUNT - held + 1, COUNT + 1)
    total = sum(Decimal(v * MULTIPLIER % MODULUS).scaleb(-2) for v in last)
    means = [(total / held).quantize(Decimal(1).scaleb(-n), ROUND_HALF_EVEN) for n in (12, 2)]
    query = f"SELECT SUM(price), AVG(price), AVG(price, 2) FROM {source} EMIT FINAL"
    assert rows(PRICES + query) == [",".join(map(str, [total, *means]))]
