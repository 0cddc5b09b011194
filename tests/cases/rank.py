"""A case runs once for each rank, on a Rank that notes its statements and what they must count."""

import collections
import contextlib
import enum
import random
from typing import Callable, Iterator, NamedTuple, Sequence

from syntax import Argument, Code, Role, block, bundle, code, compiled_only, constant, element
from syntax import join, mpi_call, quoted, reference, result, same, section, wide
from tally import Tally

# The fewest that give an intercommunicator unequal groups, and a ring two directions.
RANKS = range(3)

WORLD = same("world", Role.OWNER)
SELF = constant("COMM_SELF", Role.OWNER)
PROC_NULL = constant("PROC_NULL")
NO_INFO = constant("INFO_NULL")
STATUS = Code("&status", "status", "status")
NO_STATUS = Code("MPI_STATUS_IGNORE", "MPI_STATUS_IGNORE", "None")
FLAG = same("flag")
NO = Code("0", ".false.", "False")


class Datatype(NamedTuple):
    handle: Code
    size: int
    extent: int


BYTE = Datatype(constant("BYTE", Role.OWNER), 1, 1)
INT = Datatype(Code("MPI_INT", "MPI_INTEGER", "MPI.INT", Role.OWNER), 4, 4)
DOUBLE = Datatype(Code("MPI_DOUBLE", "MPI_DOUBLE_PRECISION", "MPI.DOUBLE", Role.OWNER), 8, 8)
# Three integers with gaps between them. It is the unit of most messages.
TRIPLE = Datatype(same("triple", Role.OWNER), 12, 20)


class Form(enum.Enum):
    BLOCKING = "blocking"
    NONBLOCKING = "nonblocking"
    PERSISTENT = "persistent"

    def of(self, function: str) -> str:
        if self == Form.NONBLOCKING:
            return "I" + function.lower()
        return function + "_init" * (self == Form.PERSISTENT)


class Rank:
    def __init__(self, rank: int, case: str, extensions: Sequence[str]) -> None:
        self.rank = rank
        self.left = (rank - 1) % len(RANKS)
        self.right = (rank + 1) % len(RANKS)
        # Seeded alike on all ranks, which must therefore draw from it alike.
        self.random = random.Random(case)
        self.large = False  # whether operations take their large-count form
        self.statements: list[Code] = []
        self.callbacks: dict[str, list[Code]] = {}
        self.tallies: dict[str, Tally] = collections.defaultdict(Tally)
        self._extensions = extensions
        self._used: dict[str, int] = collections.defaultdict(int)
        self._persistent: dict[int, tuple[str, Tally]] = {}
        self._times = 1

    # Statements

    def count(self, function: str, tally: Tally) -> None:
        self.tallies[function] += tally * self._times

    def call(self, function: str, *arguments: Argument, moves: Tally = Tally()) -> None:
        self.statements.append(self._spell(function, arguments))
        self.count(function, Tally(calls=1) + moves)

    def poll(self, function: str, *arguments: Argument, until: Code = FLAG) -> None:
        """Repeat a call. The program prints how often, since arithmetic cannot know."""
        head = Code("for (polls = 1;; polls++) {", "do polls = 1, huge(polls) - 1", "")
        head = head._replace(python="for polls in itertools.count(1):")
        leave = Code("if ($done) break;", "if ($done) exit", "if $done: break").fill(done=until)
        report = Code("report($name);", "call report($name)", "report($name, polls)")
        self.statements += [
            block(head, [self._spell(function, arguments), leave], Code("}", "end do", "")),
            report.fill(name=quoted(function)),
        ]
        self.count(function, Tally())

    @contextlib.contextmanager
    def inside(self, head: Code, tail: Code) -> Iterator[None]:
        outer, self.statements = self.statements, []
        yield
        self.statements = [*outer, block(head, self.statements, tail)]

    @contextlib.contextmanager
    def repeat(self, times: int) -> Iterator[None]:
        """A loop over i."""
        head = Code("for (i = 0; i < $n; i++) {", "do i = 0, $n - 1", "for i in range($n):")
        with self.inside(head.fill(n=times), Code("}", "end do", "")):
            self._times *= times
            yield
            self._times //= times

    @contextlib.contextmanager
    def callback(self, name: str) -> Iterator[None]:
        """The body of an attribute's delete function, which is to run once."""
        outer, self.statements = self.statements, []
        yield
        self.callbacks[name], self.statements = self.statements, outer

    def _spell(self, function: str, arguments: Sequence[Argument]) -> Code:
        return mpi_call("MPIX_" if function in self._extensions else "MPI_", function, arguments)

    # Arguments

    def take(self, array: str, length: int = 1) -> range:
        """Elements of one of the frame's arrays that this case has not used yet."""
        self._used[array] += length
        return range(self._used[array] - length, self._used[array])

    def new(self, array: str) -> Code:
        return element(array, self.take(array).start)

    def array(self, name: str, values: Sequence[Argument]) -> Code:
        span = self.take(name, max(len(values), 1))
        for index, value in zip(span, values):
            assignment = Code("$to = $value;", "$to = $value", "")
            self.statements.append(assignment.fill(to=element(name, index), value=value))
        return section(name, span)._replace(python=bundle(*values).python)

    def counts(self, values: Sequence[int]) -> Code:
        return self.array("counts" if self.large else "ints", values)

    def displacements(self, values: Sequence[int]) -> Code:
        return self.array("addresses" if self.large else "ints", values)

    def number(self, count: int) -> Code:
        return wide(count) if self.large else code(count)

    def buffer(self, size: int) -> Code:
        return memory(self.take("memory", size // 8 + 1).start)

    def data(self, count: int, datatype: Datatype, blocks: int = 1) -> Code:
        buffer = self.buffer(blocks * count * datatype.extent)
        return bundle(buffer, self.number(count), datatype.handle)

    # Operations and their requests

    def sized(self, function: str) -> str:
        return function + "_c" * self.large

    def post(self, function: str, *arguments: Argument, moves: Tally = Tally()) -> range:
        """Call a function that gives a request, and return that request's place."""
        place = self.take("requests")
        if "_init" in function:
            self._persistent[place.start] = (function, moves)
            moves = Tally()
        self.call(function, *arguments, result(request(place)), moves=moves)
        return place

    def start(self, place: range, together: bool = False, moves: Tally | None = None) -> None:
        """With moves, this start moves something else than the request was made for."""
        if together:
            self.call("Startall", requests(place))
        for index in place:
            if not together:
                self.call("Start", reference(element("requests", index)))
            function, usual = self._persistent[index]
            self.count(function, moves or usual)

    def wait(self, place: range) -> None:
        self.call("Wait", reference(request(place)), NO_STATUS)

    def free(self, place: range) -> None:
        for index in place:
            self.call("Request_free", reference(element("requests", index)))

    def commit(self, function: str, *arguments: Argument, size: int, extent: int) -> Datatype:
        handle = self.new("types")
        self.call(function, *arguments, result(handle))
        self.call("Type_commit", reference(handle))
        return Datatype(handle, size, extent)

    def integers(self, length: int) -> Datatype:
        size = INT.size * length
        return self.commit("Type_contiguous", length, INT.handle, size=size, extent=size)


def memory(word: int | str) -> Code:
    return Code(f"&memory[{word}]", f"memory({word})", f"memory[{word}:]")


def request(place: range) -> Code:
    return element("requests", place.start)


def requests(place: range) -> Code:
    return join([compiled_only(len(place)), section("requests", place)])


def spanning(first: range, last: range) -> range:
    return range(first.start, last.stop)


Case = Callable[[Rank], None]
Cases = Iterator[tuple[str, Case]]
