"""Compares Weir's rows with DuckDB's inside DuckDB, for answers too large to load into Python."""

from pathlib import Path

import duckdb

from cases import quoted
from reference import TOLERANCE, Failure

OPERATION = "$op"


def csv_files(output: Path) -> list[Path]:
    return sorted(output.rglob("*.csv")) if output.is_dir() else [output]


class LargeReference:
    """DuckDB's answer, in a file or a tree of them. `columns` maps each name to its type."""

    def __init__(self, columns: dict[str, str], output: Path, scratch: Path) -> None:
        self.columns = columns
        self.names = ", ".join(f'"{name}"' for name in columns)
        self.database = duckdb.connect(
            config={"autoinstall_known_extensions": False, "temp_directory": str(scratch / "spill")}
        )
        self.database.execute("SET enable_progress_bar = false")
        self.declare("theirs", output)
        self.row_count, self.hash_sum = self.fingerprint("theirs")

    def declare(self, view: str, output: Path) -> None:
        """The view has a further column, `weight`, which is -1 for a retraction and otherwise 1."""
        paths = csv_files(output)
        if not paths:
            raise Failure(f"{output.name} holds no CSV file")
        with paths[0].open(encoding="utf-8") as file:
            header = file.readline().rstrip("\n").split(",")
        columns, weight = self.columns, "1"
        if header[0] == OPERATION:
            columns, weight = (
                {OPERATION: "VARCHAR", **columns},
                f"""if("{OPERATION}" = '-', -1, 1)""",
            )
        if header != list(columns):
            raise Failure(f"the header should be {','.join(columns)}")
        self.database.execute(f"""
            CREATE OR REPLACE VIEW {view} AS SELECT {self.names}, {weight} AS weight
            FROM read_csv([{", ".join(map(quoted, paths))}], columns = {columns}, header = true,
                auto_detect = false, allow_quoted_nulls = false, hive_partitioning = false)""")

    def fingerprint(self, view: str) -> tuple[int, int]:
        """It takes one pass and no memory. Order has no effect, and a retraction undoes its row."""
        query = f"SELECT sum(weight), sum(weight * hash({self.names})::HUGEINT) FROM {view}"
        [(row_count, hash_sum)] = self.database.execute(query).fetchall()
        return row_count or 0, hash_sum or 0

    def sorted_rows(self, view: str) -> str:
        """Doubles sort last, so that rounding cannot reorder rows that differ elsewhere."""
        order = sorted(self.columns, key=lambda name: self.columns[name] == "DOUBLE")
        keys = ", ".join(f'"{name}"' for name in order)
        return f"""(
            WITH net AS (SELECT {self.names}, sum(weight) AS copies FROM {view} GROUP BY ALL),
            standing AS (SELECT {self.names}, unnest(range(copies::BIGINT)) FROM net)
            SELECT {self.names}, row_number() OVER (ORDER BY {keys}) AS position FROM standing)"""

    def differs(self, name: str) -> str:
        ours, theirs = f'a."{name}"', f'b."{name}"'
        if self.columns[name] == "DOUBLE":
            is_far = f"abs({ours} - {theirs}) > {TOLERANCE} * abs({theirs})"
            return f"coalesce({is_far}, {ours} IS DISTINCT FROM {theirs})"
        return f"({ours} IS DISTINCT FROM {theirs})"

    def first_difference(self) -> str | None:
        found = self.database.execute(f"""
            SELECT a::VARCHAR, b::VARCHAR
            FROM {self.sorted_rows("ours")} AS a
            FULL JOIN {self.sorted_rows("theirs")} AS b ON a.position = b.position
            WHERE {" OR ".join(map(self.differs, self.columns))}
            ORDER BY coalesce(a.position, b.position) LIMIT 1""").fetchone()
        return f"in sorted order, got {found[0]} for {found[1]}" if found else None

    def check(self, output: Path) -> None:
        try:
            self.declare("ours", output)
            row_count, hash_sum = self.fingerprint("ours")
            if (row_count, hash_sum) == (self.row_count, self.hash_sum):
                return
            difference = self.first_difference()
        except duckdb.Error as error:
            raise Failure(f"could not read the result: {error}") from error
        if difference or row_count != self.row_count:
            counts = f"{row_count} rows, expected {self.row_count}"
            raise Failure(f"wrong result: {counts}; {difference or 'a row is retracted too often'}")
