"""Pieces of program text, each in the syntax of C, Fortran and Python at once."""

import enum
import re
import string
import textwrap
from typing import Iterable, NamedTuple, Sequence


class Role(enum.Enum):
    """What mpi4py makes of an argument."""

    VALUE = enum.auto()
    OWNER = enum.auto()  # the first of these is the object whose method is called
    RESULT = enum.auto()  # assigned from the method's value


class Code(NamedTuple):
    """An empty text means that the language has nothing in this place."""

    c: str
    fortran: str
    python: str
    role: Role = Role.VALUE

    def fill(self, **parts: "Argument") -> "Code":
        """Replace each $name by that part."""
        texts = (
            string.Template(text).substitute({k: code(v)[i] for k, v in parts.items()})
            for i, text in enumerate(self[:3])
        )
        return Code(next(texts), next(texts), next(texts), self.role)


Argument = Code | int


def code(argument: Argument) -> Code:
    return same(str(argument)) if isinstance(argument, int) else argument


def same(text: str, role: Role = Role.VALUE) -> Code:
    return Code(text, text, text, role)


def constant(name: str, role: Role = Role.VALUE) -> Code:
    return Code(f"MPI_{name}", f"MPI_{name}", f"MPI.{name}", role)


def quoted(text: str) -> Code:
    return same(f'"{text}"')


def wide(value: int) -> Code:
    """An MPI_Count, MPI_Aint or MPI_Offset."""
    return Code(str(value), f"{value}_8", str(value))


def element(array: str, index: int | str) -> Code:
    return Code(f"{array}[{index}]", f"{array}({index})", f"{array}[{index}]", Role.OWNER)


def section(array: str, span: range) -> Code:
    return Code(
        f"&{array}[{span.start}]",
        f"{array}({span.start}:{span.stop - 1})",
        f"{array}[{span.start}:{span.stop}]",
    )


def reference(variable: Code) -> Code:
    return variable._replace(c=f"&{variable.c}")


def result(variable: Code) -> Code:
    return reference(variable)._replace(role=Role.RESULT)


def join(arguments: Iterable[Argument], separator: str = ", ") -> Code:
    codes = [code(argument) for argument in arguments]
    return Code(
        separator.join(each.c for each in codes if each.c),
        separator.join(each.fortran for each in codes if each.fortran),
        separator.join(each.python for each in codes if each.python),
    )


def compiled_only(*arguments: Argument) -> Code:
    return join(arguments)._replace(python="")


def python_only(argument: Code) -> Code:
    return argument._replace(c="", fortran="")


def bundle(*arguments: Argument) -> Code:
    """Arguments that mpi4py takes as one list."""
    return Code("$all", "$all", "[$all]").fill(all=join(arguments))


def block(head: Code, body: Sequence[Code], tail: Code) -> Code:
    lines = join(body, "\n")
    inside = (lines.c, lines.fortran, lines.python or "pass")
    c, fortran, python = (textwrap.indent(text, "    ") for text in inside)
    return join([head, Code(c, fortran, python), tail], "\n")


# mpi4py's names, where they are not the function's own without its class.
PYTHON_NAMES = {
    "Buffer_attach": "MPI.Attach_buffer",
    "Cart_create": "Create_cart",
    "Comm_create_from_group": "MPI.Intracomm.Create_from_group",
    "Comm_create_keyval": "MPI.Comm.Create_keyval",
    "Comm_rank": "Get_rank",
    "Dist_graph_create_adjacent": "Create_dist_graph_adjacent",
    "File_open": "MPI.File.Open",
    "Graph_create": "Create_graph",
    "Group_from_session_pset": "Create_group",
    "Imrecv": "Irecv",
    "Intercomm_create": "Create_intercomm",
    "Mrecv": "Recv",
    "Session_init": "MPI.Session.Init",
    "Startall": "MPI.Prequest.Startall",
    "Type_contiguous": "Create_contiguous",
    "Type_vector": "Create_vector",
    "Win_create": "MPI.Win.Create",
    **{name: f"MPI.{name}" for name in ("Init", "Finalize", "Get_address")},
    **{
        verb + many: f"MPI.Request.{verb}{many}"
        for verb in ("Wait", "Test")
        for many in ("all", "any", "some")
    },
    **{
        f"Request_get_status_{many}": f"MPI.Request.Get_status_{many}"
        for many in ("all", "any", "some")
    },
}


def python_call(function: str, arguments: Sequence[Code]) -> str:
    method = re.sub("^(Comm|File|Group|Request|Session|Type|Win)_", "", function).capitalize()
    method = PYTHON_NAMES.get(function, method)
    inputs = [argument for argument in arguments if argument.role != Role.RESULT]
    if not method.startswith("MPI."):
        owner = next(argument for argument in inputs if argument.role == Role.OWNER)
        inputs.remove(owner)
        method = f"{owner.python}.{method}"
    results = join(argument for argument in arguments if argument.role == Role.RESULT).python
    return f"{results} = " * bool(results) + f"{method}({join(inputs).python})"


def mpi_call(prefix: str, function: str, arguments: Sequence[Argument]) -> Code:
    """Fortran and mpi4py choose the large-count form by the arguments, not by name."""
    generic = function.removesuffix("_c")
    return Code(
        f"{prefix}{function}({join(arguments).c});",
        f"call {prefix}{generic}({join([*arguments, same('ierror')]).fortran})",
        python_call(generic, [code(argument) for argument in arguments]),
    )
