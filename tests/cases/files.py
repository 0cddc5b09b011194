"""MPI-IO, whose bytes are neither sent nor received, whatever the library does inside."""

import itertools
from functools import partial

from blocks import count_of
from rank import BYTE, INT, NO_INFO, NO_STATUS, STATUS, TRIPLE, WORLD, Cases, Datatype, Rank
from syntax import Argument, Code, Role, constant, quoted, reference, result, same, wide
from tally import Tally

FILE = same("file", Role.OWNER)
SIZE = 12_000
# A * stands for read or write.
FUNCTIONS = [
    *(f"{i}*{at}{every}" for i in ("", "i") for at in ("", "_at") for every in ("", "_all")),
    *("*_shared", "i*_shared", "*_ordered", "*_all_begin", "*_at_all_begin", "*_ordered_begin"),
]


def create(m: Rank) -> None:
    mode = Code("$a | $b | $c", "$a + $b + $c", "$a | $b | $c").fill(
        a=constant("MODE_CREATE"), b=constant("MODE_RDWR"), c=constant("MODE_DELETE_ON_CLOSE")
    )
    m.call("File_open", WORLD, quoted("cases.data"), mode, NO_INFO, result(FILE))
    resize(m, SIZE)


def destroy(m: Rank) -> None:
    m.call("File_close", reference(FILE))


def position(m: Rank, function: str, offset: int) -> list[Argument]:
    if "_at" in function:
        return [wide(offset)]
    if "_shared" in function or "_ordered" in function:
        m.call("Barrier", WORLD)
        m.call("File_seek_shared", FILE, wide(0), constant("SEEK_SET"))
    else:
        m.call("File_seek", FILE, wide(offset), constant("SEEK_SET"))
    return []


def access(m: Rank, function: str, offset: int, data: Code, moves: Tally) -> None:
    arguments = [FILE, *position(m, function, offset), data]
    status = NO_STATUS if m.rank else STATUS
    if function.startswith("File_i"):
        m.wait(m.post(m.sized(function), *arguments, moves=moves))
    elif function.endswith("_begin"):
        m.call(m.sized(function), *arguments, moves=moves)
        buffer = Code(data.c.split(",")[0], data.fortran.split(",")[0], data.python)
        m.call(function.replace("_begin", "_end"), FILE, buffer, status)
    else:
        m.call(m.sized(function), *arguments, status, moves=moves)


def whole(m: Rank, function: str, datatype: Datatype = INT, large: bool = False) -> None:
    m.large = large
    triples = m.random.randint(1, 30) + m.rank
    size = 12 * triples
    moves = Tally(file_read=size) if "read" in function else Tally(file_written=size)
    access(m, function, 1000 * m.rank, m.data(count_of(triples, datatype), datatype), moves)


def short_read(m: Rank, function: str) -> None:
    """The file ends within the buffer, and for rank 0 before it."""
    left = 24 * m.rank
    access(m, function, SIZE - left, m.data(30, INT), Tally(file_read=left))


def short_shared_read(m: Rank, function: str) -> None:
    """The file ends within rank 1's part. Without an order, only that rank asks for anything."""
    ordered = "_ordered" in function
    resize(m, 150 if ordered else 30)
    count = 30 if ordered or m.rank == 1 else 0
    access(m, function, 0, m.data(count, INT), Tally(file_read=(4 * count, 30, 0)[m.rank]))
    resize(m, SIZE)


def set_view(m: Rank, start: int, etype: Datatype, filetype: Datatype) -> None:
    arguments = [wide(start), etype.handle, filetype.handle, quoted("native"), NO_INFO]
    m.call("File_set_view", FILE, *arguments)


def resize(m: Rank, size: int) -> None:
    m.call("Barrier", WORLD)
    m.call("File_set_size", FILE, wide(size))
    m.call("Barrier", WORLD)


def short_view(m: Rank, function: str, holes: bool) -> None:
    """The file has shrunk, and ends 50, 42 and 34 bytes into the ranks' views.

    The read skips one integer. With holes, they lie at 0, 8, 16, 20, 28, 36, 40 and 48.
    """
    resize(m, 1050)
    set_view(m, 1000 + 8 * m.rank, INT, TRIPLE if holes else INT)
    left = (26, 22, 16) if holes else (46, 38, 30)
    access(m, function, 1, m.data(30, INT), Tally(file_read=left[m.rank]))
    set_view(m, 0, BYTE, BYTE)
    resize(m, SIZE)


def read_to_the_end(m: Rank) -> None:
    """The file pointer is moved in each way, in a view with holes that has 30 bytes in the file."""
    resize(m, 1050)
    set_view(m, 1000, INT, TRIPLE)
    for step, left in enumerate((8, 8, 6)):
        m.call("File_read", FILE, m.data(2, INT), NO_STATUS, moves=Tally(file_read=left))
        if step == 0:
            m.call("File_write", FILE, m.data(1, INT), NO_STATUS, moves=Tally(file_written=4))
        elif step == 1:
            m.call("File_seek", FILE, wide(1), constant("SEEK_CUR"))
    set_view(m, 0, BYTE, BYTE)
    resize(m, SIZE)


def own_views(m: Rank) -> None:
    """Rank 0's view is empty, and the others' have holes."""
    set_view(m, 1000 * m.rank, INT, m.integers(0) if m.rank == 0 else TRIPLE)
    m.call(
        "File_read_all", FILE, m.data(5 * m.rank, INT), STATUS, moves=Tally(file_read=20 * m.rank)
    )
    set_view(m, 0, BYTE, BYTE)


def cases() -> Cases:
    for verb, pattern in itertools.product(("write", "read"), FUNCTIONS):
        function = "File_" + pattern.replace("*", verb)
        yield f"{function}/whole", partial(whole, function=function)
        yield f"{function}/derived", partial(whole, function=function, datatype=TRIPLE)
        yield f"{function}/large", partial(whole, function=function, large=True)
        if verb == "read":
            shared = "_shared" in function or "_ordered" in function
            short = short_shared_read if shared else short_read
            yield f"{function}/short", partial(short, function=function)
    for function in ("File_read_at", "File_read_all"):
        yield f"{function}/short_view", partial(short_view, function=function, holes=False)
        yield f"{function}/short_holes", partial(short_view, function=function, holes=True)
    yield "File_read/to_the_end", read_to_the_end
    yield "File_read_all/own_views", own_views
