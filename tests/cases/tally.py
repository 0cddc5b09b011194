"""The numbers that are compared."""

import dataclasses
import re


@dataclasses.dataclass(frozen=True)
class Tally:
    calls: int = 0
    sent: int = 0
    received: int = 0
    messages: int = 0
    file_read: int = 0
    file_written: int = 0
    sent_collective: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(a + b for a, b in zip(vars(self).values(), vars(other).values())))

    def __mul__(self, times: int) -> "Tally":
        return Tally(*(value * times for value in vars(self).values()))


# mpiacct's name for each member.
FIELDS = [field.name.title().replace("_", "") for field in dataclasses.fields(Tally)]


def family(function: str) -> str:
    """A binding may choose the large-count form, so both forms are compared as one."""
    return re.sub("^MPIX?_|_c$", "", function)
