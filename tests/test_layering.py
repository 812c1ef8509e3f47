"""The layering check passes what it should, and can fail."""

import subprocess
import sys

import pytest

from driver import ROOT, write

HEADERS = ["include/weir/weir.h", "src/base/arena.h", "src/plan/plan.h", "cli/shell.h"]


def check(source: str, text: str) -> subprocess.CompletedProcess:
    for header in HEADERS:
        write(header, "#pragma once\n")
    write(source, text)
    command = [sys.executable, ROOT / "tools" / "check_layers.py", "."]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("src/plan/bind.c", '"base/arena.h"'),
        ("src/plan/bind.c", '"plan/plan.h"'),
        ("src/language/sql/lower.c", '"plan/plan.h"'),
        ("src/base/arena.c", "<stdio.h>"),
        ("cli/main.c", "<weir/weir.h>"),
        ("cli/main.c", '"shell.h"'),
    ],
)
def test_an_include_from_beneath_passes(source, header):
    done = check(source, f"#include {header}\n")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("src/base/arena.c", '"plan/plan.h"'),
        ("src/base/arena.c", "<plan/plan.h>"),
        ("src/base/arena.c", '"../plan/plan.h"'),
        ("src/plan/bind.c", '"../../cli/shell.h"'),
        ("include/weir/more.h", '"base/arena.h"'),
        ("cli/main.c", '"base/arena.h"'),
        ("cli/main.c", '"../src/base/arena.h"'),
        ("examples/embed.c", '"plan/plan.h"'),
    ],
)
def test_any_other_include_fails_with_its_place(source, header):
    done = check(source, f"/* first line */\n#include {header}\n")
    assert done.returncode == 1
    assert done.stderr.startswith(f"{source}:2: ")
    assert header[1:-1] in done.stderr


def test_a_folder_that_is_no_layer_fails():
    done = check("src/misc/util.c", "")
    assert done.returncode == 1
    assert "src/misc/util.c: is in no layer" in done.stderr


def test_only_the_languages_may_name_a_dialect():
    assert check("src/language/a.c", "/* as Esper does */").returncode == 0
    assert "b.c:1: src/plan may not name a dialect" in check("src/plan/b.c", "/* Esper */").stderr
