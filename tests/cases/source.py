"""A program's source in each language."""

import pathlib
import string
import textwrap

from gaps import Target
from program import Part, Program
from syntax import Code, block, join, same

ENDINGS = {"c": "c", "c++": "cpp", "mpif.h": "f90", "mpi": "f90", "mpi_f08": "f90", "mpi4py": "py"}
FRAMES = pathlib.Path(__file__).parent / "frames"

GLOBALS = "    global triple, window, file"
ROUTINE = Code("static void $name(void)\n{", "subroutine $name()", f"def $name():\n{GLOBALS}")
CALLBACK = Code(
    '__attribute__((optimize("O2")))\n'
    "static int $name(MPI_Comm comm, int key, void *value, void *extra)\n{",
    "subroutine $name(comm, key, value, extra, ierror)\n"
    "    $$Comm :: comm\n"
    "    integer :: key, ierror\n"
    "    integer(MPI_ADDRESS_KIND) :: value, extra",
    "def $name(comm, key, value):",
)


def routine(head: Code, name: str, bodies: list[list[Code]]) -> Code:
    branch = Code("if (rank == $rank) {", "if (rank == $rank) then", "if rank == $rank:")
    branches = [
        block(branch.fill(rank=rank), body, Code("}", "end if", ""))
        for rank, body in enumerate(bodies)
    ]
    return block(head.fill(name=same(name)), branches, Code("}", "end subroutine", ""))


def with_tail_call(body: list[Code]) -> list[Code]:
    return [*body[:-1], body[-1]._replace(c=f"return {body[-1].c}")]


def routines(part: Part, name: str) -> list[Code]:
    callbacks = [
        routine(CALLBACK, callback, [with_tail_call(m.callbacks[callback]) for m in part.ranks])
        for callback in part.ranks[0].callbacks
    ]
    title = Code("/* $name */", "! $name", "# $name").fill(name=same(part.name))
    return [title, *callbacks, routine(ROUTINE, name, [m.statements for m in part.ranks])]


def fortran_declarations(target: Target) -> dict[str, str]:
    language = target.language
    modern = language == "mpi_f08"
    names = ("Comm", "Datatype", "Request", "Message", "Win", "File", "Group", "Session")
    words = {name: f"type(MPI_{name})" if modern else "integer" for name in names}
    extended = target.library == "openmpi4"
    if language == "mpif.h":
        binding = ["implicit none", "include 'mpif.h'"] + ["include 'mpif-ext.h'"] * extended
    else:
        binding = [f"use {language}"] + [f"use {language}_ext"] * extended + ["implicit none"]
    return words | {
        "binding": "\n    ".join(binding),
        "statuses": "type(MPI_Status) :: status, statuses(256)"
        if modern
        else "integer :: status(MPI_STATUS_SIZE), statuses(MPI_STATUS_SIZE, 256)",
        "sessions": "" if extended else f"{words['Session']} :: sessions(0:1)",
    }


def text(program: Program, target: Target) -> str:
    names = [f"case_{index}" for index in range(len(program.parts))]
    definitions = [each for pair in zip(program.parts, names) for each in routines(*pair)]
    calls = [Code(f"{name}();", f"call {name}()", f"{name}()") for name in names]
    main = join([*program.start.ranks[0].statements, *calls], "\n")
    main = Code(textwrap.indent(main.c, "    "), textwrap.indent(main.fortran, "    "), main.python)

    ending = ENDINGS[target.language].removesuffix("pp")
    column = ["c", "f90", "py"].index(ending)
    parts = {"routines": join(definitions, "\n")[column], "main": main[column]}
    filled = string.Template((FRAMES / f"program.{ending}.in").read_text()).safe_substitute(parts)
    return string.Template(filled).substitute(fortran_declarations(target))
