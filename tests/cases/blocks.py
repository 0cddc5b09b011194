"""The buffers of collectives, and running a collective in each of its forms."""

import itertools
from typing import NamedTuple, Sequence

from rank import INT, NO_INFO, TRIPLE, Datatype, Form, Rank
from syntax import Argument, Code, bundle, constant, join
from tally import Tally


class Collective(NamedTuple):
    arguments: Sequence[Argument]
    sent: int
    received: int


def run(m: Rank, name: str, form: Form, collective: Collective) -> range:
    """Returns the request, unless it is blocking. A persistent one is not started."""
    arguments, sent, received = collective
    moves = Tally(sent=sent, received=received, sent_collective=sent)
    function = m.sized(form.of(name))
    if form == Form.BLOCKING:
        m.call(function, *arguments, moves=moves)
        return m.take("requests", 0)
    return m.post(function, *arguments, *[NO_INFO] * (form == Form.PERSISTENT), moves=moves)


def run_to_end(m: Rank, name: str, form: Form, collective: Collective) -> None:
    place = run(m, name, form, collective)
    if form == Form.NONBLOCKING:
        m.wait(place)
    if form == Form.PERSISTENT:
        for together in (False, True):
            m.start(place, together)
            m.wait(place)
        m.free(place)


def count_of(triples: int, datatype: Datatype) -> int:
    return triples * TRIPLE.size // datatype.size


def starts(lengths: Sequence[int]) -> list[int]:
    return [0, *itertools.accumulate(lengths)][: len(lengths)]


def blocks(m: Rank, kind: str, triples: Sequence[int], datatype: Datatype) -> Code:
    """A buffer of blocks, for a function whose name ends in kind: nothing, v, w or neighbor w."""
    if not kind:
        return m.data(count_of(triples[0], datatype), datatype, len(triples))
    buffer = m.buffer(sum(triples) * TRIPLE.extent)
    if kind == "v":
        counts = [count_of(each, datatype) for each in triples]
        return bundle(buffer, m.counts(counts), m.displacements(starts(counts)), datatype.handle)
    types = [(datatype, INT, TRIPLE)[index % 3] for index in range(len(triples))]
    counts = [count_of(each, its) for each, its in zip(triples, types)]
    offsets = starts([each * TRIPLE.extent for each in triples])
    places = m.displacements(offsets) if kind == "w" else m.array("addresses", offsets)
    return bundle(buffer, m.counts(counts), places, m.array("types", [t.handle for t in types]))


def ignored(m: Rank, kind: str, in_place: bool = False, mild: bool = False) -> Code:
    """Garbage, for a buffer that the standard says is ignored.

    In C, reading it crashes. Fortran's bindings convert it, so there it is only wrong. Where the
    libraries themselves follow the datatype it is mild: the null one, which is fatal to ask about.
    """
    buffer = constant("IN_PLACE") if in_place else Code("NULL", "memory(0)", "None")
    datatype = Code("MPI_DATATYPE_NULL" if in_place or mild else "BAD_TYPE", "MPI_INTEGER", "")
    if not kind:
        return join([buffer, m.number(77_777)._replace(python=""), datatype])
    wrong = [7_777] * 3
    arrays = [m.counts(wrong), m.displacements(wrong)]
    if kind == "w":
        datatype = m.array("types", [INT.handle] * 3)._replace(c="NULL", python="")
    return join([buffer, *(Code("NULL", array.fortran, "") for array in arrays), datatype])
