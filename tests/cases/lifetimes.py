"""Requests and handles that are cancelled, freed, reused, or very many."""

from functools import partial

import collective
import neighbour
import teams
from blocks import Collective, run_to_end
from completion import complete, outputs
from point import exchange, receive, ring, send
from rank import DOUBLE, INT, SELF, TRIPLE, WORLD
from rank import Cases, Form, Rank, memory, request, requests, spanning
from syntax import bundle, element, reference, result
from tally import Tally


def unanswered(m: Rank, function: str = "Irecv") -> range:
    """A receive whose message, if any, does not count."""
    return m.post(function, m.data(200, INT), m.left, 7, WORLD)


def cancelled_receive(m: Rank) -> None:
    for ignore in (False, True):
        place = unanswered(m)
        m.call("Cancel", reference(request(place)))
        complete(m, place, "Wait", ignore)
        exchange(m)
    m.call("Barrier", WORLD)


def cancelled_too_late(m: Rank) -> None:
    """The message has been matched, so it arrives."""
    out, back = ring(m)
    place = receive(m, back)
    send(m, out, Form.BLOCKING, "Ssend")
    m.call("Barrier", WORLD)
    m.call("Cancel", reference(request(place)))
    m.wait(place)


def cancelled_then_restarted(m: Rank) -> None:
    """The second start finds the first one's size in the request."""
    out, back = ring(m, tag=7)
    place = receive(m, back, Form.PERSISTENT)
    for cancel in (False, True, False):
        m.start(place, moves=Tally() if cancel else None)
        if cancel:
            m.call("Cancel", reference(request(place)))
        else:
            send(m, out, Form.BLOCKING)
        m.wait(place)
        m.call("Barrier", WORLD)
    m.free(place)


def cancelled_send(m: Rank) -> None:
    """Too late to succeed: the libraries disagree on whether an earlier one would."""
    out, back = ring(m)
    place = send(m, out)
    receive(m, back, Form.BLOCKING)
    m.call("Barrier", WORLD)
    m.call("Cancel", reference(request(place)))
    m.wait(place)


def freed_receive(m: Rank) -> None:
    for function in ("Irecv", "Recv_init"):
        place = unanswered(m, function)
        if function == "Recv_init":
            m.start(place)
        m.free(place)
        m.call("Barrier", WORLD)
        send(m, ring(m, tag=7)[0], Form.BLOCKING, "Ssend")
        m.call("Barrier", WORLD)
        exchange(m)


def freed_send(m: Rank) -> None:
    out, back = ring(m)
    m.free(send(m, out))
    receive(m, back, Form.BLOCKING)
    m.call("Barrier", WORLD)


def never_started(m: Rank) -> None:
    out, back = ring(m)
    place = spanning(receive(m, back, Form.PERSISTENT), send(m, out, Form.PERSISTENT))
    complete(m, place)
    m.free(place)
    exchange(m)


def sizes_vary(m: Rank) -> None:
    """Each start of one persistent receive gets another size."""
    place = unanswered(m, "Recv_init")
    for _ in range(3):
        out, back = ring(m, tag=7)
        m.start(place, moves=back.received())
        send(m, out, Form.BLOCKING)
        m.wait(place)
    m.free(place)


def tested_too_early(m: Rank) -> None:
    out, back = ring(m)
    place = receive(m, back)
    m.call("Test", reference(request(place)), *outputs("Test", False))
    for function in ("Testall", "Testany", "Testsome"):
        m.call(function, requests(place), *outputs(function, False))
    m.call("Barrier", WORLD)
    complete(m, spanning(place, send(m, out)))


def seen_complete(m: Rank, ignore: bool) -> None:
    """A receive that is known to be complete counts once, whether it is waited for or freed."""
    for finish in (m.wait, m.free):
        out, back = ring(m)
        place = receive(m, back)
        send(m, out, Form.BLOCKING)
        for _ in range(2):
            m.poll("Request_get_status", request(place), *outputs("Test", ignore))
        finish(place)


def several_seen_complete(m: Rank) -> None:
    for finish in (m.wait, m.free):
        for many in ("all", "any", "some"):
            out, back = ring(m)
            place = receive(m, back)
            m.call("Barrier", WORLD)
            send(m, out, Form.BLOCKING, "Ssend")
            m.call("Barrier", WORLD)
            m.call(f"Request_get_status_{many}", requests(place), *outputs("Test" + many, False))
            finish(place)


def buffered_restarts(m: Rank) -> None:
    """Open MPI swaps the request for a new one while the last message is still on its way."""
    out, back = ring(m, least=6_000)
    place = send(m, out, Form.PERSISTENT, "Bsend")
    for together in (False, True, False):
        m.start(place, together)
        m.wait(place)
    m.call("Barrier", WORLD)
    for _ in range(3):
        receive(m, back, Form.BLOCKING)
    m.free(place)


def datatypes_reused(m: Rank) -> None:
    """Each is freed while requests use it, and the next is likely to get its handle."""
    for length, form in zip((3, 5, 7, 11), (Form.NONBLOCKING, Form.PERSISTENT) * 2):
        datatype = m.integers(length)
        sent, received = Tally(sent=8 * length, messages=1), Tally(received=8 * length)
        first = m.post(form.of("Recv"), m.data(3, datatype), m.left, 0, WORLD, moves=received)
        last = m.post(form.of("Send"), m.data(2, datatype), m.right, 0, WORLD, moves=sent)
        m.call("Type_free", reference(datatype.handle))
        if form == Form.PERSISTENT:
            m.start(spanning(first, last))
        complete(m, spanning(first, last))
        if form == Form.PERSISTENT:
            m.free(spanning(first, last))


def part_of_an_element(m: Rank) -> None:
    """MPI_Get_count has no answer for these."""
    place = m.post("Irecv", m.data(4, TRIPLE), m.left, 0, WORLD, moves=Tally(received=28))
    m.call("Send", m.data(7, INT), m.right, 0, WORLD, moves=Tally(sent=28, messages=1))
    m.wait(place)


def communicators_reused(m: Rank) -> None:
    comm = m.new("comms")
    for name, release in (
        ("world", "free"),
        ("part", "free"),
        ("inter", "free"),
        ("part", "disconnect"),
        ("world", "free"),
    ):
        team = teams.team(m, name)
        m.call("Comm_dup", team.comm, result(comm))
        setting = collective.Setting(m.rank, team._replace(comm=comm), 0, False, 5)
        run_to_end(m, "Allgatherv", Form.BLOCKING, collective.allgather(m, setting, "v"))
        m.call(f"Comm_{release}", reference(comm))


def topologies_reused(m: Rank) -> None:
    comm = m.new("comms")
    for shape in teams.TOPOLOGIES:
        (*buffers, original), sent, received = neighbour.describe(m, "Neighbor_alltoall", shape)
        m.call("Comm_dup", original, result(comm))
        run_to_end(
            m, "Neighbor_alltoall", Form.BLOCKING, Collective([*buffers, comm], sent, received)
        )
        m.call("Comm_free", reference(comm))


def many_pending(m: Rank) -> None:
    place = m.take("requests", 20_000)
    with m.repeat(len(place)):
        room, each = bundle(memory("2 * i + 1"), 2, DOUBLE.handle), element("requests", "i")
        m.call("Irecv", room, 0, 0, SELF, result(each), moves=Tally(received=8))
    with m.repeat(len(place)):
        m.call("Send", m.data(1, DOUBLE), 0, 0, SELF, moves=Tally(sent=8, messages=1))
    complete(m, place[:100], "Waitany")
    complete(m, place[100:10_000], "Testsome")
    complete(m, place[10_000:])


def cases() -> Cases:
    for case in (
        cancelled_receive,
        cancelled_too_late,
        cancelled_then_restarted,
        cancelled_send,
        freed_receive,
        freed_send,
        never_started,
        sizes_vary,
        tested_too_early,
        several_seen_complete,
        buffered_restarts,
        datatypes_reused,
        part_of_an_element,
        communicators_reused,
        topologies_reused,
        many_pending,
    ):
        yield case.__name__, case
    yield "seen_complete/statuses", partial(seen_complete, ignore=False)
    yield "seen_complete/ignored", partial(seen_complete, ignore=True)
