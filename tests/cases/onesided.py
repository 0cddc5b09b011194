"""One-sided operations, which count at their origin."""

import itertools
from functools import partial

from blocks import ignored
from rank import INT, NO_INFO, PROC_NULL, TRIPLE, WORLD, Cases, Rank
from syntax import Argument, Code, Role, bundle, compiled_only, constant, python_only
from syntax import join, reference, result, same, wide
from tally import Tally

WINDOW = same("window", Role.OWNER)
WINDOW_BYTES = 1 << 16  # as in the frames
WITH_REQUEST = ["Rput", "Rget", "Raccumulate", "Rget_accumulate"]
ATOMIC = ["Fetch_and_op", "Compare_and_swap"]
FUNCTIONS = ["Put", "Get", "Accumulate", "Get_accumulate", *WITH_REQUEST, *ATOMIC]


def create(m: Rank) -> None:
    size = compiled_only(wide(WINDOW_BYTES))
    m.call("Win_create", same("exposed"), size, 1, NO_INFO, WORLD, result(WINDOW))


def destroy(m: Rank) -> None:
    m.call("Win_free", reference(WINDOW))


def atomic(
    m: Rank, name: str, target: Argument, place: Code, op: str
) -> tuple[list[Argument], Tally]:
    swaps = name == "Compare_and_swap"
    buffers = [bundle(m.buffer(4), python_only(join([1, INT.handle]))) for _ in range(2 + swaps)]
    arguments = [*buffers, compiled_only(INT.handle), target, place, *[constant(op)] * (not swaps)]
    return arguments, Tally(sent=8 if swaps else 4 * (op != "NO_OP"), received=4)


def bulk(
    m: Rank, name: str, target: Argument, place: Code, op: str
) -> tuple[list[Argument], Tally]:
    triples = m.random.randint(1, 20) + m.rank
    verb = name.lower().removeprefix("r")
    gives, takes = verb != "get", verb.startswith("get")
    origin = m.data(triples, TRIPLE)
    if op == "NO_OP":
        origin = ignored(m, "", mild=True)._replace(python=origin.python)
    arguments = [
        *[origin] * gives,
        *[m.data(3 * triples, INT)] * takes,
        target,
        bundle(place, m.number(3 * triples), INT.handle),
        *[constant(op)] * verb.endswith("accumulate"),
    ]
    size = 12 * triples
    return arguments, Tally(sent=size * (gives and op != "NO_OP"), received=size * takes)


def operate(m: Rank, name: str, target: int | None, op: str = "SUM") -> None:
    """Each operation of an epoch, and each origin, has a piece of the window to itself."""
    place = wide(512 * (m.take("window", 3).start + m.rank))
    describe = atomic if name in ATOMIC else bulk
    arguments, moves = describe(m, name, PROC_NULL if target is None else target, place, op)
    moves = Tally() if target is None else moves + Tally(messages=1)
    function = name if name in ATOMIC else m.sized(name)
    if name in WITH_REQUEST:
        m.wait(m.post(function, *arguments, WINDOW, moves=moves))
    else:
        m.call(function, *arguments, WINDOW, moves=moves)


def passive(m: Rank, name: str, variant: str) -> None:
    m.large = variant == "large"
    target = {"nowhere": None, "itself": m.rank}.get(variant, m.right)
    m.call("Win_lock_all", 0, WINDOW)
    operate(m, name, target, "NO_OP" if variant == "no_op" else "SUM")
    m.call("Win_flush_all", WINDOW)
    m.call("Win_unlock_all", WINDOW)
    m.call("Barrier", WORLD)


def fenced(m: Rank) -> None:
    m.call("Win_fence", 0, WINDOW)
    for name in FUNCTIONS:
        if name not in WITH_REQUEST:
            operate(m, name, m.left)
    m.call("Win_fence", constant("MODE_NOSUCCEED"), WINDOW)


def cases() -> Cases:
    for name, variant in itertools.product(
        FUNCTIONS, ("ring", "itself", "nowhere", "no_op", "large")
    ):
        fetches = name == "Fetch_and_op" or name.lower().endswith("get_accumulate")
        if {"no_op": fetches, "large": name not in ATOMIC}.get(variant, True):
            yield f"{name}/{variant}", partial(passive, name=name, variant=variant)
    yield "fenced", fenced
