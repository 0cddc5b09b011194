"""Absolute addresses, sizes past 32 bits, callbacks, and two languages in one program."""

import collective
from blocks import Collective, run_to_end
from point import exchange, receive, ring, send
from rank import BYTE, DOUBLE, INT, NO_STATUS, SELF, WORLD, Cases, Datatype, Form, Rank
from rank import request
from syntax import (
    Argument,
    Code,
    bundle,
    compiled_only,
    constant,
    reference,
    result,
    same,
    section,
    wide,
)
from tally import Tally


def at_bottom(m: Rank, length: int) -> Code:
    """That many integers, found by their absolute address."""
    span = m.take("addresses")
    address = Code(f"addresses[{span.start}]", f"addresses({span.start})", "addresses[0]")
    m.call("Get_address", m.buffer(4 * length), result(address))
    places = section("addresses", span)._replace(python="addresses[:1]")
    shape: list[Argument] = [compiled_only(1), length, places, INT.handle]
    datatype = m.commit("Type_create_hindexed_block", *shape, size=4 * length, extent=0)
    return bundle(constant("BOTTOM"), 1, datatype.handle)


def bottom(m: Rank) -> None:
    out, room = at_bottom(m, 5), at_bottom(m, 9)
    moves = Tally(sent=20, received=20, messages=1)
    m.call("Sendrecv", out, m.right, 0, room, m.left, 0, WORLD, NO_STATUS, moves=moves)
    bcast = Collective([room, 0, WORLD], 36 * (m.rank == 0), 36 * (m.rank != 0))
    run_to_end(m, "Bcast", Form.BLOCKING, bcast)


def lone_bcast(m: Rank, count: int, datatype: Datatype) -> None:
    """With nobody to send to, the buffer is never read."""
    data = bundle(m.buffer(8), m.number(count), datatype.handle)
    run_to_end(m, "Bcast", Form.BLOCKING, Collective([data, 0, SELF], count * datatype.size, 0))


def huge_product(m: Rank) -> None:
    lone_bcast(m, 2**31 - 1, DOUBLE)


def huge_count(m: Rank) -> None:
    m.large = True
    lone_bcast(m, 2**32 + 5, BYTE)


def huge_datatype(m: Rank) -> None:
    size = 8 * (2**30 + 1)
    lone_bcast(
        m, 1, m.commit("Type_contiguous", 2**30 + 1, DOUBLE.handle, size=size, extent=size)
    )


def huge_receive(m: Rank) -> None:
    """Over 4 GiB really arrive. All elements share one piece of memory, which keeps it quick."""
    piece, count = 2**16, 2**16 + 3
    if m.rank == 0:
        solid = m.commit("Type_contiguous", piece, BYTE.handle, size=piece, extent=piece)
        flat = m.commit("Type_create_resized", solid.handle, wide(0), wide(0), size=piece, extent=0)
        room = bundle(m.buffer(piece), count + 1, flat.handle)
        place = m.post("Irecv", room, 0, 0, SELF, moves=Tally(received=piece * count))
        data = bundle(m.buffer(piece), count, flat.handle)
        m.call("Send", data, 0, 0, SELF, moves=Tally(sent=piece * count, messages=1))
        m.wait(place)


def on_delete(m: Rank, comm: Code, callback: str) -> None:
    key = same("which")
    copy = Code("MPI_COMM_NULL_COPY_FN", "MPI_COMM_NULL_COPY_FN", "None")
    m.call("Comm_create_keyval", copy, same(callback), result(key), Code("NULL", "0_8", ""))
    m.call("Comm_set_attr", comm, key, Code("NULL", "0_8", "0"))


def communicate(m: Rank) -> None:
    """In C, a callback's last call is a tail call, which seems to come from the library."""
    exchange(m, tag=5)
    run_to_end(m, "Allreduce", Form.BLOCKING, collective.describe(m, "Allreduce", "world"))


def callback_in_free(m: Rank) -> None:
    comm = m.new("comms")
    out, back = ring(m)
    outer = receive(m, back)
    with m.callback("when_freed"):
        send(m, out, Form.BLOCKING)
        m.wait(outer)
        communicate(m)
    m.call("Comm_dup", WORLD, result(comm))
    on_delete(m, comm, "when_freed")
    m.call("Comm_free", reference(comm))


def callback_in_finalize(m: Rank) -> None:
    with m.callback("when_finalized"):
        communicate(m)
    on_delete(m, SELF, "when_finalized")


def in_c(m: Rank, function: str, arguments: str, moves: Tally = Tally()) -> None:
    """Call a function of frames/mixed.c."""
    m.statements.append(Code("", f"call {function}_in_c({arguments})", ""))
    m.count(function, Tally(calls=1) + moves)


def mixed_languages(m: Rank) -> None:
    """Requests that one language posts, and the other completes."""
    out, back = ring(m)
    incoming = receive(m, back)
    send(m, out, Form.BLOCKING)
    in_c(m, "Wait", request(incoming).fortran)
    incoming = m.take("requests")
    arguments = f"{back.room(m).fortran}, {m.left}, {request(incoming).fortran}"
    in_c(m, "Irecv", arguments, back.received())
    send(m, out, Form.BLOCKING)
    m.wait(incoming)


def cases() -> Cases:
    for case in (
        bottom,
        huge_product,
        huge_count,
        huge_datatype,
        huge_receive,
        callback_in_free,
        callback_in_finalize,
        mixed_languages,
    ):
        yield case.__name__, case
