"""counters.c in Python, with mpi4py and ctypes.

srun --mpi-volume -N2 python3 counters.py
"""

import ctypes
from array import array
from collections.abc import Iterator
from contextlib import contextmanager

from mpi4py import MPI

STEPS = 3
HALO = 1000
PROCESS = ctypes.CDLL(None)


class Counters(ctypes.Structure):
    """The start of struct mpiacct_counters: the library fills in only what fits."""

    _fields_ = [
        ("sent", ctypes.c_uint64),
        ("received", ctypes.c_uint64),
        ("messages", ctypes.c_uint64),
        ("mpi_seconds", ctypes.c_double),
    ]


def call(name: str, *arguments: object) -> bool:
    """Call a function of mpiacct.h, and return whether it was there and succeeded."""
    function = getattr(PROCESS, f"mpiacct_{name}_v1", None)
    return function is not None and function(*arguments) == 0


def read(function: str | None = None) -> Counters | None:
    """The counters of this process, or of one MPI function. None if nothing is counting."""
    counters = Counters()
    place = (ctypes.byref(counters), ctypes.c_size_t(ctypes.sizeof(counters)))
    if function is None:
        return counters if call("read", *place) else None
    return counters if call("read_function", function.encode(), *place) else None


@contextmanager
def region(name: str) -> Iterator[None]:
    call("region_begin", name.encode())
    try:
        yield
    finally:
        call("region_end", name.encode())


def solve_step(world: MPI.Intracomm) -> None:
    edge, halo = array("d", [0] * HALO), array("d", [0] * HALO)
    right, left = (world.rank + 1) % world.size, (world.rank - 1) % world.size
    with region("solve"):
        with region("halo"):
            world.Sendrecv(edge, right, recvbuf=halo, source=left)
        world.Allreduce(array("d", [1]), array("d", [0]), MPI.MAX)


def report(step: int) -> None:
    total, reduce = read(), read("MPI_Allreduce")
    if total is None or reduce is None:
        print(f"step {step}: nothing is counting")
        return
    print(
        f"step {step}: sent {total.sent} ({reduce.sent} in MPI_Allreduce), "
        f"received {total.received}, messages {total.messages}, "
        f"{total.mpi_seconds:.6f} s in MPI"
    )


def main() -> None:
    for step in range(1, STEPS + 1):
        solve_step(MPI.COMM_WORLD)
        if MPI.COMM_WORLD.rank == 0:
            report(step)


if __name__ == "__main__":
    main()
