"""Point-to-point messages. Most go round the ring, each rank's with a size of its own."""

import itertools
from functools import partial
from typing import Callable, NamedTuple

from blocks import count_of
from completion import COMPLETIONS, complete
from rank import FLAG, INT, NO_INFO, NO_STATUS, PROC_NULL, RANKS, STATUS, TRIPLE, WORLD
from rank import Case, Cases, Form, Rank, request, spanning
from syntax import Argument, Code, Role, bundle, compiled_only, constant, python_only
from syntax import reference, result, same, wide
from tally import Tally

MODES = ["Send", "Ssend", "Bsend", "Rsend"]
MESSAGE = same("message", Role.OWNER)


class Message(NamedTuple):
    """One end of a message. A peer of None is MPI_PROC_NULL."""

    peer: int | None
    triples: int
    tag: int = 0

    def envelope(self) -> list[Argument]:
        return [PROC_NULL if self.peer is None else self.peer, self.tag]

    def sending(self, m: Rank, plain: bool = False) -> list[Argument]:
        """MPICH 4 frees a derived type too early after MPI_PROC_NULL or MPI_Isendrecv."""
        datatype = INT if plain or self.peer is None else TRIPLE
        return [m.data(count_of(self.triples, datatype), datatype), *self.envelope()]

    def room(self, m: Rank) -> Code:
        """A buffer of another type, longer than the message."""
        return m.data(3 * self.triples + 5, INT)

    def sent(self) -> Tally:
        return Tally() if self.peer is None else Tally(sent=12 * self.triples, messages=1)

    def received(self) -> Tally:
        return Tally() if self.peer is None else Tally(received=12 * self.triples)


def ring(m: Rank, tag: int = 0, least: int = 1) -> tuple[Message, Message]:
    """This rank's message to the right, and the one from the left."""
    sizes = [least + size for size in m.random.sample(range(40), len(RANKS))]
    return Message(m.right, sizes[m.rank], tag), Message(m.left, sizes[m.left], tag)


def nowhere(m: Rank) -> tuple[Message, Message]:
    return Message(None, 7), Message(None, 9)


def itself(m: Rank) -> tuple[Message, Message]:
    message = Message(m.rank, ring(m)[0].triples)
    return message, message


def empty(m: Rank) -> tuple[Message, Message]:
    return Message(m.right, 0), Message(m.left, 0)


def line(m: Rank) -> tuple[Message, Message]:
    """The ring, cut between the last rank and the first."""
    out, back = ring(m)
    return (
        out._replace(peer=None) if m.rank == RANKS[-1] else out,
        back._replace(peer=None) if m.rank == 0 else back,
    )


ROUTES: dict[str, Callable[[Rank], tuple[Message, Message]]] = {
    "ring": ring,
    "nowhere": nowhere,
    "itself": itself,
    "empty": empty,
    "line": line,
}


def send(m: Rank, message: Message, form: Form = Form.NONBLOCKING, mode: str = "Send") -> range:
    function = m.sized(form.of(mode))
    if form != Form.BLOCKING:
        return m.post(function, *message.sending(m), WORLD, moves=message.sent())
    m.call(function, *message.sending(m), WORLD, moves=message.sent())
    return m.take("requests", 0)


def receive(m: Rank, message: Message, form: Form = Form.NONBLOCKING) -> range:
    function = m.sized(form.of("Recv"))
    arguments = [message.room(m), *message.envelope(), WORLD]
    if form != Form.BLOCKING:
        return m.post(function, *arguments, moves=message.received())
    m.call(function, *arguments, NO_STATUS, moves=message.received())
    return m.take("requests", 0)


def exchange(m: Rank, tag: int = 0) -> None:
    out, back = ring(m, tag)
    complete(m, spanning(receive(m, back), send(m, out)))


def sends(m: Rank, mode: str, form: Form, route: str) -> None:
    out, back = ROUTES[route](m)
    if form == Form.PERSISTENT:
        incoming, outgoing = receive(m, back, form), send(m, out, form, mode)
        for together in (False, True, False):
            m.start(incoming, together)
            make_ready(m, mode)
            m.start(outgoing, together)
            complete(m, spanning(incoming, outgoing))
        m.free(spanning(incoming, outgoing))
    else:
        incoming = receive(m, back)
        make_ready(m, mode)
        complete(m, spanning(incoming, send(m, out, form, mode)))


def make_ready(m: Rank, mode: str) -> None:
    if mode == "Rsend":
        m.call("Barrier", WORLD)


def blocking_receive(m: Rank, route: str) -> None:
    out, back = ROUTES[route](m)
    outgoing = send(m, out)
    receive(m, back, Form.BLOCKING)
    m.wait(outgoing)


def wildcards(m: Rank) -> None:
    """The barriers keep other cases' messages away."""
    out, back = ring(m)
    anything = (constant("ANY_SOURCE"), constant("ANY_TAG"), WORLD)
    m.call("Barrier", WORLD)
    first = send(m, out)
    send(m, out)
    m.call("Recv", back.room(m), *anything, STATUS, moves=back.received())
    last = m.post("Irecv", back.room(m), *anything, moves=back.received())
    complete(m, spanning(first, last))
    m.call("Barrier", WORLD)


def long_message(m: Rank) -> None:
    """Too long to be sent eagerly."""
    out, back = ring(m, least=20_000)
    complete(m, spanning(receive(m, back), send(m, out)))


def send_receive(m: Rank, form: Form, replace: bool, route: str, short: bool = False) -> None:
    out, back = ROUTES[route](m)
    function = m.sized(form.of("Sendrecv_replace" if replace else "Sendrecv"))
    if replace and route in ("ring", "line"):
        out, back = (end._replace(triples=11) for end in (out, back))
    short = short or form == Form.BLOCKING
    room = [] if replace else [back.room(m) if short else m.data(3 * back.triples, INT)]
    arguments = [*out.sending(m, plain=form == Form.NONBLOCKING), *room, *back.envelope(), WORLD]
    moves = out.sent() + back.received()
    if form == Form.BLOCKING:
        m.call(function, *arguments, NO_STATUS if m.rank else STATUS, moves=moves)
    else:
        complete(m, m.post(function, *arguments, moves=moves), "Wait", ignore=m.rank > 0)


def probes(m: Rank) -> None:
    out, back = ring(m)
    outgoing = send(m, out)
    m.poll("Iprobe", *back.envelope(), WORLD, result(FLAG), STATUS)
    m.call("Probe", *back.envelope(), WORLD, STATUS)
    receive(m, back, Form.BLOCKING)
    m.wait(outgoing)


def matched(m: Rank, form: Form, route: str) -> None:
    out, back = ROUTES[route](m)
    outgoing = send(m, out)
    function = m.sized(form.of("Mrecv"))
    if form == Form.BLOCKING:
        m.call("Mprobe", *back.envelope(), WORLD, result(MESSAGE), NO_STATUS)
        m.call(function, back.room(m), reference(MESSAGE), NO_STATUS, moves=back.received())
    else:
        found = result(Code("flag, &message", "flag, message", "flag = message"))
        m.poll("Improbe", *back.envelope(), WORLD, found, STATUS)
        m.wait(m.post(function, back.room(m), reference(MESSAGE), moves=back.received()))
    m.wait(outgoing)


def partitioned_end(m: Rank, function: str, message: Message, parts: int, moves: Tally) -> range:
    """Its message has message.triples for each of four parts."""
    count = 4 * 3 * message.triples // parts
    buffer = m.buffer(4 * parts * count)
    data = bundle(buffer, compiled_only(parts), wide(count), INT.handle)
    envelope = [python_only(same(str(parts))), *message.envelope(), WORLD, NO_INFO]
    return m.post(function, data, *envelope, moves=moves)


def partitioned(m: Rank) -> None:
    out, back = ring(m)
    sent = Tally(sent=4 * out.sent().sent, messages=1)
    incoming = partitioned_end(m, "Precv_init", back, 2, back.received() * 4)
    outgoing = partitioned_end(m, "Psend_init", out, 4, sent)
    for together in (False, True):
        m.start(spanning(incoming, outgoing), together)
        m.call("Pready", 0, request(outgoing))
        m.call("Pready_range", 1, 2, request(outgoing))
        m.call("Pready_list", compiled_only(1), m.array("ints", [3]), request(outgoing))
        m.poll("Parrived", request(incoming), 1, result(FLAG))
        complete(m, spanning(incoming, outgoing))
    m.free(spanning(incoming, outgoing))


def completions(m: Rank, function: str, ignore: bool) -> None:
    """A mix of receives, sends, and null and inactive requests."""
    first = send(m, Message(None, 1))
    m.wait(first)
    unused = receive(m, Message(m.left, 3, tag=9), Form.PERSISTENT)
    pairs = [ring(m, tag) for tag in range(3)]
    persistent = receive(m, pairs[0][1], Form.PERSISTENT)
    m.start(persistent)
    for out, back in pairs[1:]:
        receive(m, back)
        send(m, out)
    complete(m, spanning(first, send(m, pairs[0][0])), function, ignore)
    complete(m, persistent, function, ignore)
    m.free(spanning(unused, persistent))


def large(m: Rank, case: Case) -> None:
    m.large = True
    case(m)


def by_route(route: str) -> dict[str, Case]:
    table: dict[str, Case] = {"Recv": partial(blocking_receive, route=route)}
    for mode, form in itertools.product(MODES if route in ("ring", "nowhere") else ["Send"], Form):
        table[form.of(mode)] = partial(sends, mode=mode, form=form, route=route)
    for form in (Form.BLOCKING, Form.NONBLOCKING):
        table[form.of("Mrecv")] = partial(matched, form=form, route=route)
        for name, replace in (("Sendrecv", False), ("Sendrecv_replace", True)):
            table[form.of(name)] = partial(send_receive, form=form, replace=replace, route=route)
    return table


def cases() -> Cases:
    for route in ROUTES:
        for name, case in by_route(route).items():
            yield f"{name}/{route}", case
    for name, case in by_route("ring").items():
        yield f"{name}/large", partial(large, case=case)
    for function, ignore in itertools.product(COMPLETIONS, (False, True)):
        name = f"{function}/{'ignored' if ignore else 'statuses'}"
        yield name, partial(completions, function=function, ignore=ignore)
    yield "Isendrecv/short", partial(
        send_receive, form=Form.NONBLOCKING, replace=False, route="ring", short=True
    )
    for single in (wildcards, long_message, probes, partitioned):
        yield single.__name__, single
