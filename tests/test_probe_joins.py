"""Cascades of joins that take whole ticks, against joins of the windows computed from scratch.

A tick gives the rows of the join as it was that hold a leaving event, and the rows of the join as
it has become that hold an entering one.
"""

import json
from random import Random

from driver import call, lines_of, write

KINDS = ["inner join", "left outer join", "right outer join", "full outer join"]


def join_all(windows, links) -> list[tuple]:
    """An event is (id, key). Each later source is linked to an earlier one by equal keys."""
    joined = [(event,) for event in windows[0]]
    for width, (window, (kind, earlier)) in enumerate(zip(windows[1:], links, strict=True), 1):
        pairs = [
            (*row, event)
            for row in joined
            for event in window
            if row[earlier] and row[earlier][1] == event[1] is not None
        ]
        lone_left = [(*row, None) for row in joined if all(row != pair[:-1] for pair in pairs)]
        lone_right = [(None,) * width + (e,) for e in window if all(e != p[-1] for p in pairs)]
        joined = pairs + lone_left * kind.startswith(("left", "full"))
        joined += lone_right * kind.startswith(("right", "full"))
    return joined


def moved(windows, others, links, sign: dict) -> list[str]:
    """The rows of the join of `windows` with an event that `others` lack."""
    return [
        "--> " + json.dumps(sign | {f"i{at}": event and event[0] for at, event in enumerate(row)})
        for row in join_all(windows, links)
        if any(event and event not in other for event, other in zip(row, others, strict=True))
    ]


def test_cascades_agree_with_joins_from_scratch(seed):
    random = Random(seed)
    count = random.randint(2, 4)
    links = [(random.choice(KINDS), random.randrange(at)) for at in range(1, count)]
    may_share = count == 2 or random.random() < 0.3
    if may_share and count > 2:  # which padded row goes with which event is then left open
        links = [(KINDS[0], earlier) for _, earlier in links]
    streams = [f"S{random.randrange(2) if may_share else at}" for at in range(count)]
    lengths = [random.randint(1, 3) for _ in streams]

    query = f"select irstream {', '.join(f'a{at}.id as i{at}' for at in range(count))}"
    query += f" from {streams[0]}#length({lengths[0]}) as a0"
    for at, (kind, earlier) in enumerate(links, 1):
        query += f" {kind} {streams[at]}#length({lengths[at]}) as a{at} on a{earlier}.k = a{at}.k"
    lines = [f"CREATE STREAM {name} (id INT, k INT);" for name in sorted(set(streams))]
    lines += ["SELECT 0 AS ready;", '--> {"ready": 0}', "SET dialect = 'esper';", f"{query};"]

    before: list[list] = [[] for _ in streams]
    for number in range(30):
        stream, key = random.choice(streams), random.choice([1, 1, 2, 2, None])
        after = [
            [*window, (number, key)][-length:] if name == stream else window
            for window, name, length in zip(before, streams, lengths, strict=True)
        ]
        lines.append(f"INSERT INTO {stream} VALUES ({number}, {key or 'NULL'});")
        lines += moved(before, after, links, {"$op": "-"}) + moved(after, before, links, {})
        before = after
    write("case.sql", lines_of(*lines))
    outcome = call("test", *random.choice([[], ["--check-restore"]]), "case.sql", status=None)
    assert outcome.status == 0, query + "\n" + outcome.out
