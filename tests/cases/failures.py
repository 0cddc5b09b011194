"""Operations that fail count as calls, and move nothing. The program checks that they do fail."""

import contextlib
from functools import partial
from typing import Iterator

from completion import outputs
from point import Message, exchange, receive, ring, send
from rank import INT, NO_STATUS, SELF, WORLD, Case, Cases, Form, Rank, request, requests, spanning
from syntax import Argument, Code, constant, reference, same

NO_SUCH_RANK = 99


@contextlib.contextmanager
def handled_by(m: Rank, handler: Code) -> Iterator[None]:
    for comm in (WORLD, SELF):
        m.call("Comm_set_errhandler", comm, handler)
    yield
    for comm in (WORLD, SELF):
        m.call("Comm_set_errhandler", comm, constant("ERRORS_ARE_FATAL"))


def fail(m: Rank, function: str, *arguments: Argument) -> None:
    head = Code("MUST_FAIL(", "", "with must_fail():")
    with m.inside(head, Code(")", f'if (ierror == 0) error stop "{function} succeeded"', "")):
        m.call(function, *arguments)


def bad_arguments(m: Rank) -> None:
    nowhere = (NO_SUCH_RANK, 0, WORLD)
    unused = reference(request(m.take("requests")))._replace(python="")
    fail(m, "Send", m.data(5, INT), *nowhere)
    fail(m, "Recv", m.data(5, INT), *nowhere, NO_STATUS)
    for function in ("Isend", "Irecv", "Send_init"):
        fail(m, function, m.data(5, INT), *nowhere, unused)
    fail(m, "Sendrecv", m.data(5, INT), m.right, 0, m.data(5, INT), *nowhere, NO_STATUS)
    fail(m, "Bcast", m.data(5, INT), NO_SUCH_RANK, WORLD)


def bad_handles(m: Rank) -> None:
    """Asking the library about these would raise errors that are not the program's."""
    data = m.data(5, INT._replace(handle=constant("DATATYPE_NULL")))
    fail(m, "Send", data, m.right, 0, WORLD)
    fail(m, "Alltoall", m.data(5, INT, 3), m.data(5, INT, 3), constant("COMM_NULL", WORLD.role))


def arrive(m: Rank, tag: int) -> Message:
    """Let a message arrive, so that its receive is complete as soon as it is posted."""
    out, back = ring(m, tag, least=2)
    send(m, out, Form.BLOCKING, "Bsend")
    m.call("Probe", *back.envelope(), WORLD, NO_STATUS)
    return back


def truncated(m: Rank) -> None:
    fail(m, "Recv", m.data(2, INT), *arrive(m, 0).envelope(), WORLD, NO_STATUS)


def truncated_request(m: Rank, function: str, ignore: bool) -> None:
    """The calls for all and some say MPI_ERR_IN_STATUS, and the good receive beside it counts."""
    good, bad = arrive(m, 0), arrive(m, 1)
    first = receive(m, good)
    last = m.post("Irecv", m.data(2, INT), *bad.envelope(), WORLD)
    if function.endswith(("all", "some")):
        fail(m, function, requests(spanning(first, last)), *outputs(function, ignore))
    else:
        failing = requests(last) if function.endswith("any") else reference(request(last))
        fail(m, function, failing, *outputs(function, ignore))
        m.wait(first)


def under(m: Rank, handler: Code, case: Case) -> None:
    with handled_by(m, handler):
        case(m)
    exchange(m)


def cases() -> Cases:
    table: dict[str, Case] = {
        case.__name__: case for case in (bad_arguments, bad_handles, truncated)
    }
    for verb in ("Wait", "Test"):
        for function in (verb + many for many in ("", "all", "any", "some")):
            for name, ignore in (("statuses", False), ("ignored", True)):
                truncation = partial(truncated_request, function=function, ignore=ignore)
                table[f"truncated_{function}/{name}"] = truncation
    for name, case in table.items():
        yield name, partial(under, handler=constant("ERRORS_RETURN"), case=case)
    # The handler leaves by exception in C++, and by longjmp in C.
    for name in ("bad_arguments", "truncated", "truncated_Wait/ignored"):
        yield f"escape/{name}", partial(under, handler=same("escaping()"), case=table[name])
