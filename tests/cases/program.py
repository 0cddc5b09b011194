"""A whole program: its cases, run for every rank, between a common beginning and end."""

from typing import Iterable, NamedTuple

import collective
import failures
import files
import gaps
import lifetimes
import neighbour
import onesided
import point
import teams
import unusual
from rank import INT, NO_INFO, RANKS, TRIPLE, WORLD, Case, Cases, Form, Rank
from syntax import Code, Role, compiled_only, constant, element, quoted, reference, result, same

# Open MPI 4 has the persistent collectives as an extension.
EXTENSIONS = {
    "openmpi4": [Form.PERSISTENT.of(name) for name in (*collective.TABLE, *neighbour.KINDS)]
}


class Part(NamedTuple):
    name: str
    ranks: list[Rank]


class Program(NamedTuple):
    start: Part  # runs before the rank is known
    parts: list[Part]
    left_out: dict[str, str]  # the reason for each case


def table() -> Cases:
    for module in (point, collective, neighbour, onesided, files, lifetimes, failures, unusual):
        yield from module.cases()


def start_world(m: Rank) -> None:
    m.call("Init", Code("NULL, NULL", "", ""))
    m.statements.append(
        Code("$a = $b;", "$a = $b", "$a = $b").fill(a=WORLD, b=constant("COMM_WORLD"))
    )
    m.call("Comm_rank", WORLD, result(same("rank")))


def end_world(m: Rank) -> None:
    m.call("Finalize")


def start_sessions(m: Rank) -> None:
    """The first session ends before the traffic, which must not end the counting."""
    first, second = element("sessions", 0), element("sessions", 1)
    group = same("group", Role.OWNER)
    options = compiled_only(NO_INFO, constant("ERRORS_ARE_FATAL"))
    for session in (first, second):
        m.call("Session_init", options, result(session))
    m.call("Session_finalize", reference(first))
    m.call("Group_from_session_pset", second, quoted("mpi://WORLD"), result(group))
    m.call("Comm_create_from_group", group, quoted("cases"), options, result(WORLD))
    m.call("Group_free", reference(group))
    m.call("Comm_rank", WORLD, result(same("rank")))
    create_triple(m)


def end_sessions(m: Rank) -> None:
    m.call("Comm_free", reference(WORLD))
    m.call("Session_finalize", reference(element("sessions", 1)))
    del m.tallies["Session_finalize"]  # the last one lies outside the window


def create_triple(m: Rank) -> None:
    m.call("Type_vector", 3, 1, 2, INT.handle, result(TRIPLE.handle))
    m.call("Type_commit", reference(TRIPLE.handle))


def set_up(m: Rank) -> None:
    create_triple(m)
    m.call("Buffer_attach", same("attached"), compiled_only(1 << 20))
    for module in (teams, onesided, files):
        module.create(m)


def tear_down(m: Rank) -> None:
    for module in (files, onesided, teams):
        module.destroy(m)
    end_world(m)


def record(name: str, case: Case, library: str) -> Part:
    ranks = [Rank(rank, name, EXTENSIONS.get(library, [])) for rank in RANKS]
    for m in ranks:
        case(m)
    return Part(name, ranks)


def assemble(start: Case, cases: Iterable[tuple[str, Case]], target: gaps.Target) -> Program:
    program = Program(record("start", start, target.library), [], {})
    for name, case in cases:
        part = record(name, case, target.library)
        functions = {function for m in part.ranks for function in m.tallies}
        if reason := gaps.reason(target, [name, *functions]):
            program.left_out[name] = reason
        else:
            program.parts.append(part)
    return program


def with_world(cases: Iterable[tuple[str, Case]], target: gaps.Target) -> Program:
    whole = [("set_up", set_up), *cases, ("tear_down", tear_down)]
    return assemble(start_world, whole, target)


def with_sessions(target: gaps.Target) -> Program:
    """A program that never calls MPI_Init."""
    cases = [("communicate", unusual.communicate), ("end_sessions", end_sessions)]
    return assemble(start_sessions, cases, target)
