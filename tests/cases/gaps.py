"""The cases that a library or a language cannot run, and why."""

import re
from typing import NamedTuple, Sequence


class Target(NamedTuple):
    library: str
    language: str
    romio: bool  # whether Open MPI is to use ROMIO instead of ompio

    def libraries(self) -> list[str]:
        component = "romio" if self.romio else "ompio"
        return [self.library, *[component] * self.library.startswith("openmpi")]


ANY = ".*"
FORTRAN = "mpif.h|mpi|mpi_f08"

# For each reason, regular expressions for the library or Open MPI's component for files, for the
# language, and for the case's name or any function that it calls.
GAPS = {
    # What is not there
    "Open MPI has no large counts": ("openmpi.", ANY, ".*_c"),
    "Open MPI 4 predates MPI 4.0": ("openmpi4", ANY, "Isendrecv.*|Psend_init"),
    "the library predates MPI 4.1": ("openmpi.|mpich4", ANY, "Request_get_status_all"),
    "only mpi_f08 has large counts": (ANY, "mpif.h|mpi", ".*_c"),
    "mpi4py 3 has no persistent collectives": ("openmpi4", "mpi4py", "(?!.?[sS]end|Recv).*_init"),
    "only C and C++ can jump out of an error handler": (ANY, f"{FORTRAN}|mpi4py", "escape/.*"),
    "it needs a Fortran main program": (ANY, r"c|c\+\+|mpi4py", "mixed_languages"),
    # Known limits of mpiacct, where a library's status is wrong
    "MPICH keeps the size of the message from us": ("mpich.|abi1", ANY, "Isendrecv/short"),
    "ompio claims the whole buffer": ("ompio", ANY, "File_read_ordered/short"),
    "Open MPI's ROMIO claims the whole buffer": ("romio", ANY, "File_iread_shared/short"),
    # Faults of the libraries, which show without mpiacct too
    "ompio waits for ever at the end of a file": ("ompio", ANY, "File_(iread.*|.*_begin)/short"),
    "Open MPI's ROMIO crashes on non-blocking collectives": ("romio", ANY, "File_i.*_all"),
    "Open MPI 5 does not report that error": ("openmpi5", ANY, "truncated_Waitall/ignored"),
    "MPICH 4 crashes on MPI_PROC_NULL there": ("mpich4", ANY, "Isendrecv.*/(nowhere|line)"),
    "MPICH 4 fails to complete it": ("mpich4", ANY, "Scatter_init.*"),
    "MPICH 4 hangs on persistent collectives among others": ("mpich4", ANY, "seed.*/persistent"),
    # Faults of their Fortran bindings
    "the binding frees the types too early": ("openmpi4", FORTRAN, "I(neighbor_)?alltoallw"),
    "the binding converts a type for each rank": ("openmpi4", FORTRAN, "Neighbor.*w.*/alone"),
    "the binding never sets the flag": ("openmpi4", FORTRAN, "seen_complete/ignored"),
    "the binding corrupts the heap": ("openmpi5", FORTRAN, "Igather|Ineighbor_alltoallv"),
    "the module's MPI_Psend_init lacks an argument": ("openmpi5", "mpi_f08", "Psend_init"),
    "the module's MPI_Parrived has an integer flag": ("mpich4", "mpi", "Parrived"),
    "MPI-IO's large counts are missing or do nothing": ("mpich.", "mpi_f08", "File_.*_c"),
    "the binding ignores the remote group": ("mpich.", "mpi_f08", ".*lltoallw.*/inter_pair"),
    "the binding needs a distributed graph": (
        "mpich.",
        "mpi_f08",
        ".*r_alltoall[vw].*/(?!arrows).*",
    ),
    # Where mpi4py and a library disagree
    "mpi4py's count of 0 for the idle rank hangs the next one": (
        ANY,
        "mpi4py",
        "(Ibcast|Ireduce|Bcast_init|Reduce_init)/inter_pair",
    ),
    "MPICH 4 refuses mpi4py's null buffer": ("mpich4", "mpi4py", "(Ireduce|Reduce_init)/inter.*"),
    "MPICH refuses mpi4py's null origin": ("mpich.", "mpi4py", "(Fetch|Compare)_and_.*/nowhere"),
    "ROMIO cannot read mpi4py's large-count types": (
        "mpich4",
        "mpi4py",
        "File.*/(derived|own_views|short_holes|to_the_end)",
    ),
}


def any_matches(pattern: str, names: Sequence[str]) -> bool:
    return any(re.fullmatch(pattern, name) for name in names)


def reason(target: Target, names: Sequence[str]) -> str | None:
    subjects = (target.libraries(), [target.language], names)
    for why, patterns in GAPS.items():
        if all(map(any_matches, patterns, subjects)):
            return why
    return None
