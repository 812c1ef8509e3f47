"""`weir test`, on which every SQL script relies, can fail."""

from pathlib import Path

import pytest

from driver import call, lines_of, write

TWO_ROWS = "SELECT v FROM generate_series(1, 2);"
ONE, TWO, THREE = (f'--> {{"v":{value}}}' for value in (1, 2, 3))


@pytest.mark.parametrize(
    "lines",
    [
        [TWO_ROWS, ONE, TWO],
        [TWO_ROWS, TWO, ONE],
        ["SELECT 1.50 AS v;", '--> {"V": 1.5}'],
        ["SELECT 1.50 AS v;", '--> {"v": {"$exact": "1.50"}}'],
        ["SELECT 1 / 0;", "--> error: Division by zero"],
    ],
)
def test_expectations_that_hold_pass(lines):
    write("case.sql", lines_of(*lines))
    assert call("test", "case.sql").lines == ["1 passed, 0 failed"]


@pytest.mark.parametrize(
    "lines",
    [
        pytest.param([TWO_ROWS, ONE], id="a row too many"),
        pytest.param([TWO_ROWS, ONE, TWO, THREE], id="a row too few"),
        pytest.param([TWO_ROWS, ONE, ONE], id="a wrong value"),
        pytest.param(["-- compare: ordered", TWO_ROWS, TWO, ONE], id="a wrong order"),
        pytest.param(["SELECT 1 AS w;", ONE], id="a wrong name"),
        pytest.param(["SELECT 1 AS v;", '--> {"$op": "-", "v": 1}'], id="a wrong sign"),
        pytest.param(["SELECT 1.5 AS v;", '--> {"v": {"$exact": "1.50"}}'], id="wrong digits"),
        pytest.param(["SELECT 1 AS v;", "--> error: overflow"], id="no error"),
        pytest.param(["SELECT 1 / 0;", "--> error: overflow"], id="another error"),
        pytest.param(["SELECT 1 / 0 AS v;", ONE], id="an unexpected error"),
        pytest.param(["CREATE STREAM s (v INT);"], id="no expectation"),
    ],
)
def test_expectations_that_do_not_hold_fail(lines):
    write("case.sql", lines_of(*lines))
    outcome = call("test", "case.sql", status=1)
    assert outcome.out.startswith("FAIL case.sql:")
    assert outcome.lines[-1] == "0 passed, 1 failed"


def test_a_folder_is_searched_and_each_script_runs_beside_its_data():
    write("cases/deep/t.csv", lines_of("v", 1))
    write("cases/deep/good.sql", lines_of("SELECT v FROM 't.csv';", ONE))
    write("cases/bad.sql", lines_of("-- A comment.", TWO_ROWS, ONE))
    outcome = call("test", "cases", status=1)
    assert outcome.lines[0] == f"FAIL cases/bad.sql:2: {TWO_ROWS}"
    assert outcome.lines[-1] == "1 passed, 1 failed"


def test_a_folder_without_scripts_fails():
    Path("cases").mkdir()
    assert "no script" in call("test", "cases", status=1).err


def test_update_rewrites_only_the_expectations_that_do_not_hold():
    kept = ["-- A comment.", TWO_ROWS, TWO, ONE, "", "SELECT 3 AS v;"]
    write("case.sql", lines_of(*kept, ONE))
    assert call("test", "--update", "case.sql").lines[0] == "updated case.sql"
    assert Path("case.sql").read_text() == lines_of(*kept, THREE)
    assert call("test", "case.sql").lines == ["1 passed, 0 failed"]


def test_update_records_the_rows_and_the_error_of_a_new_script():
    write("case.sql", lines_of(TWO_ROWS, "SELECT 1 / 0;"))
    call("test", "--update", "case.sql")
    *lines, error = Path("case.sql").read_text().splitlines()
    assert lines == [TWO_ROWS, ONE, TWO, "SELECT 1 / 0;"]
    assert error.startswith("--> error: division by zero")
