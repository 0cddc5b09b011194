"""Every way to complete requests."""

from rank import FLAG, NO_STATUS, STATUS, Rank, requests
from syntax import Code, compiled_only, element, reference, result, same

COMPLETIONS = [verb + many for verb in ("Wait", "Test") for many in ("", "all", "any", "some")]

STATUSES = same("statuses")
NO_STATUSES = Code("MPI_STATUSES_IGNORE", "MPI_STATUSES_IGNORE", "None")
WHICH = result(same("which"))
SOME = (WHICH, compiled_only(same("indices")))
# MPICH 4's Fortran bindings add 1 even to MPI_UNDEFINED.
NONE_LEFT = Code("which == MPI_UNDEFINED", "which < 0", "which in (MPI.UNDEFINED, None)")


def outputs(function: str, ignore: bool) -> list[Code]:
    """The arguments of a wait or test call that follow its requests."""
    status = NO_STATUS if ignore else STATUS
    statuses = NO_STATUSES if ignore else STATUSES
    flag = [] if function.startswith("Wait") else [result(FLAG)]
    if function.endswith("some"):
        return [*SOME, statuses]
    if function.endswith("any"):
        return [WHICH, *flag, status]
    return [*flag, statuses if function.endswith("all") else status]


def complete(m: Rank, place: range, function: str = "Waitall", ignore: bool = True) -> None:
    """Complete all these requests with that function, perhaps ignoring their statuses."""
    rest = outputs(function, ignore)
    if function in ("Wait", "Test"):
        for index in place:
            arguments = [reference(element("requests", index)), *rest]
            if function == "Wait":
                m.call(function, *arguments)
            else:
                m.poll(function, *arguments)
    elif function == "Waitall":
        m.call(function, requests(place), *rest)
    elif function == "Testall":
        m.poll(function, requests(place), *rest)
    elif function == "Testany":
        done = Code("flag && $end", "flag .and. $end", "flag and $end").fill(end=NONE_LEFT)
        m.poll(function, requests(place), *rest, until=done)
    else:
        m.poll(function, requests(place), *rest, until=NONE_LEFT)
