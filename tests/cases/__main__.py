"""Write MPI programs whose counts are known, and check mpiacct's against them."""

import argparse
import collections
import pathlib
import re
import sys

import generator
import program
import source
import verdict
from gaps import Target

EXPECTED = pathlib.Path("expected.json")


def choose(options: argparse.Namespace, target: Target) -> program.Program:
    if options.sessions:
        return program.with_sessions(target)
    cases = program.table() if options.seed is None else generator.cases(options.seed)
    chosen = [(name, case) for name, case in cases if re.search(options.only, name)]
    if not chosen:
        sys.exit(f"no case matches {options.only}")
    return program.with_world(chosen, target)


def write(options: argparse.Namespace) -> int:
    target = Target(options.library, options.language, options.romio)
    chosen = choose(options, target)
    pathlib.Path(f"cases.{source.ENDINGS[target.language]}").write_text(source.text(chosen, target))
    verdict.save(chosen, EXPECTED)

    by_reason = collections.defaultdict(list)
    for name, reason in chosen.left_out.items():
        by_reason[reason].append(name)
    print(f"{len(chosen.parts)} cases, and {len(chosen.left_out)} left out")
    for reason, names in by_reason.items():
        print(f"{len(names)} because {reason}: {' '.join(names)}")
    return 0


def check(options: argparse.Namespace) -> int:
    expected = verdict.load(EXPECTED, options.output.read_text(errors="replace"))
    lines = list(verdict.mismatches(expected, options.mpiacct, options.detail))
    for line in lines:
        print(line)
    return 1 if lines else 0


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/cases", description=__doc__)
    actions = parser.add_subparsers(required=True)

    writer = actions.add_parser("write", help=f"write cases.ENDING and {EXPECTED} here")
    writer.set_defaults(action=write)
    writer.add_argument("library", help="a name from tests/integration/mpis.bash")
    writer.add_argument("language", choices=source.ENDINGS)
    writer.add_argument("--romio", action="store_true", help="Open MPI will run with ROMIO")
    writer.add_argument("--only", default="", metavar="REGEX", help="the cases whose names match")
    which = writer.add_mutually_exclusive_group()
    which.add_argument("--seed", type=int, help="a random program instead of the table")
    which.add_argument("--sessions", action="store_true", help="a program with no MPI_Init")

    checker = actions.add_parser("check", help=f"print the counts that differ from {EXPECTED}")
    checker.set_defaults(action=check)
    checker.add_argument("--detail", action="store_true", help="the run had --mpi-volume=detail")
    checker.add_argument("output", type=pathlib.Path, help="what the program printed")
    checker.add_argument("mpiacct", nargs=argparse.REMAINDER, help="a command that selects the run")
    return parser.parse_args()


if __name__ == "__main__":
    arguments = parse()
    sys.exit(arguments.action(arguments))
