"""Comparing what mpiacct reports with what a program must count."""

import collections
import dataclasses
import json
import pathlib
import re
import subprocess
from typing import Iterator, NamedTuple

from program import Program
from tally import FIELDS, Tally, family

# These cannot block, or lie outside the window, so mpiacct need not count them.
# Where it does, it must be right.
LOCAL = re.compile(
    "Type_.*|Group_.*|Comm_(rank|set_.*|create_keyval)|Get_address|Buffer_attach|Request_free"
    "|Cancel|File_seek|Init|Finalize|Session_init"
)

# By rank, or "all", and function, or "all".
Counts = dict[tuple[str, str], Tally]


class Entry(NamedTuple):
    case: str
    rank: str
    function: str
    tally: Tally


def save(program: Program, path: pathlib.Path) -> None:
    rows = [
        [part.name, str(m.rank), family(function), *vars(tally).values()]
        for part in (program.start, *program.parts)
        for m in part.ranks
        for function, tally in m.tallies.items()
    ]
    path.write_text(json.dumps(rows))


def load(path: pathlib.Path, output: str) -> list[Entry]:
    """What save wrote, and the polls that the program has reported in its output."""
    rows = json.loads(path.read_text())
    for rank, function, calls in re.findall(r"polled (\d+) (\w+) (\d+)", output):
        rows.append(["", rank, function, int(calls)])
    return [Entry(case, rank, function, Tally(*values)) for case, rank, function, *values in rows]


def ask(mpiacct: list[str], view: str, fields: list[str]) -> list[list[str]]:
    command = [*mpiacct, view, "-nP", "--noconvert", "-o", ",".join(fields)]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [line.split("|") for line in lines.splitlines()]


def reported(mpiacct: list[str], detail: bool) -> Counts:
    counts: Counts = collections.defaultdict(Tally)
    # SentCollective, the last field, is kept by rank only.
    for row in ask(mpiacct, "--calls", ["Rank"] * detail + ["Function", *FIELDS[:-1]]):
        rank = row.pop(0) if detail else "all"
        counts[rank, family(row[0])] += Tally(*map(int, row[1:]))
    for rank, *values in ask(mpiacct, "--ranks", ["Rank", *FIELDS]):
        counts[rank, "all"] += Tally(*(int(value or -1) for value in values))
    return counts


def as_reported(entries: list[Entry], seen: set[str], detail: bool) -> Counts:
    """Fold expected counts into the rows that mpiacct has."""
    rows: Counts = collections.defaultdict(Tally)
    for _, rank, function, tally in entries:
        if function in seen or not LOCAL.fullmatch(function):
            rows[rank, "all"] += tally
            without_collective = dataclasses.replace(tally, sent_collective=0)
            rows[rank if detail else "all", function] += without_collective
    return rows


def culprits(entries: list[Entry], function: str) -> str:
    names = [*dict.fromkeys(e.case for e in entries if e.function == function and e.case)]
    return f" (in {' '.join(names[:8])}{' ...' * (len(names) > 8)})" if names else ""


def mismatches(entries: list[Entry], mpiacct: list[str], detail: bool) -> Iterator[str]:
    got = reported(mpiacct, detail)
    wanted = as_reported(entries, {function for _, function in got}, detail)
    for key in sorted({*got, *wanted}, key=lambda key: key[::-1]):
        values = zip(FIELDS, vars(got[key]).values(), vars(wanted[key]).values())
        if wrong := [f"{field} is {a}, not {b}" for field, a, b in values if a != b]:
            rank, function = key
            yield f"{function}, rank {rank}: {'; '.join(wrong)}{culprits(entries, function)}"
