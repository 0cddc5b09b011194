"""Collectives. Sizes are in triples of 12 bytes, sent as one type and received as another."""

import itertools
from functools import partial
from typing import Callable, NamedTuple

import teams
from blocks import Collective, blocks, ignored, run_to_end
from rank import DOUBLE, INT, PROC_NULL, RANKS, TRIPLE, Cases, Datatype, Form, Rank
from syntax import Argument, Code, bundle, compiled_only, constant, python_only

SUM = constant("SUM")


class Setting(NamedTuple):
    rank: int
    team: teams.Team
    root: int
    in_place: bool
    base: int

    @property
    def is_root(self) -> bool:
        return self.rank == self.root

    @property
    def faces_root(self) -> bool:
        """Whether the root has a block for this rank."""
        return self.root in self.team.peers

    @property
    def inter(self) -> bool:
        return self.team.members != self.team.peers

    @property
    def other_type(self) -> Datatype:
        """Open MPI takes the two sides of an intercommunicator to have the same type."""
        return TRIPLE if self.inter else INT

    def root_argument(self) -> Argument:
        if self.faces_root:
            return self.team.peers.index(self.root)
        return constant("ROOT") if self.is_root else PROC_NULL

    def block(self, kind: str, source: int, target: int = 0) -> int:
        """Without v or w, only the two groups of an intercommunicator can differ."""
        if not kind:
            return self.base + teams.colour(source) * self.inter
        return self.base + (
            source * target + source + target if self.in_place else 4 * source + target
        )


def barrier(m: Rank, s: Setting, kind: str) -> Collective:
    return Collective([s.team.comm], 0, 0)


def bcast(m: Rank, s: Setting, kind: str) -> Collective:
    size = 12 * s.base
    arguments = [m.data(s.base, TRIPLE), s.root_argument(), s.team.comm]
    return Collective(arguments, size * s.is_root, size * (s.faces_root and not s.is_root))


def operands(m: Rank, in_place: bool, given: int, kept: int) -> list[Argument]:
    """A reduction's two buffers, which only mpi4py describes one by one."""

    def described(count: int) -> Code:
        rest = python_only(Code("", "", f"{count}, {DOUBLE.handle.python}"))
        return bundle(m.buffer(8 * max(given * len(RANKS), kept)), rest)

    return [constant("IN_PLACE") if in_place else described(given), described(kept)]


def reduction(m: Rank, s: Setting, in_place: bool) -> list[Argument]:
    counted = compiled_only(m.number(s.base), DOUBLE.handle)
    return [*operands(m, in_place, s.base, s.base), counted, SUM]


def reduce(m: Rank, s: Setting, kind: str) -> Collective:
    arguments = [*reduction(m, s, s.in_place and s.is_root), s.root_argument(), s.team.comm]
    return Collective(arguments, 8 * s.base * s.faces_root, 8 * s.base * s.is_root)


def allreduce(m: Rank, s: Setting, kind: str) -> Collective:
    return Collective([*reduction(m, s, s.in_place), s.team.comm], 8 * s.base, 8 * s.base)


def exscan(m: Rank, s: Setting, kind: str) -> Collective:
    scan = allreduce(m, s, kind)
    return scan._replace(received=0) if s.rank == s.team.members[0] else scan


def reduce_scatter(m: Rank, s: Setting, kind: str) -> Collective:
    """Both groups of an intercommunicator must have the same total."""
    total = 6 * s.base
    size, index = len(s.team.members), s.team.members.index(s.rank)
    if kind:
        counts = [*range(1, size), total - sum(range(1, size))]
        buffers = operands(m, s.in_place, total, total if s.in_place else counts[index])
        counted = m.counts(counts)
    else:
        counts = [total // size] * size
        buffers = operands(m, s.in_place, counts[0], counts[0])
        counted = compiled_only(m.number(counts[0]))
    arguments = [*buffers, counted, compiled_only(DOUBLE.handle), SUM, s.team.comm]
    return Collective(arguments, 8 * total, 8 * counts[index])


def gather(m: Rank, s: Setting, kind: str) -> Collective:
    own = s.block(kind, s.rank) * s.faces_root
    every = [s.block(kind, peer) for peer in s.team.peers] * s.is_root
    in_place = s.in_place and s.is_root
    arguments = [
        m.data(own, TRIPLE) if own and not in_place else ignored(m, "", in_place, s.inter),
        blocks(m, kind, every, s.other_type) if every else ignored(m, kind, mild=s.inter),
    ]
    return Collective([*arguments, s.root_argument(), s.team.comm], 12 * own, 12 * sum(every))


def scatter(m: Rank, s: Setting, kind: str) -> Collective:
    (one, many, *rest), own, every = gather(m, s, kind)
    return Collective([many, one, *rest], every, own)


def allgather(m: Rank, s: Setting, kind: str) -> Collective:
    own = s.block(kind, s.rank)
    every = [s.block(kind, peer) for peer in s.team.peers]
    given = ignored(m, "", True) if s.in_place else m.data(own, TRIPLE)
    return Collective(
        [given, blocks(m, kind, every, s.other_type), s.team.comm], 12 * own, 12 * sum(every)
    )


def alltoall(m: Rank, s: Setting, kind: str) -> Collective:
    out = [s.block(kind, s.rank, peer) for peer in s.team.peers]
    back = [s.block(kind, peer, s.rank) for peer in s.team.peers]
    given = ignored(m, kind, True) if s.in_place else blocks(m, kind, out, TRIPLE)
    arguments = [given, blocks(m, kind, back, s.other_type), s.team.comm]
    return Collective(arguments, 12 * sum(out), 12 * sum(back))


# A variant's communicator and root. The root of inter_pair shares its group with another rank.
VARIANTS = {
    "world": ("world", 1),
    "in_place": ("world", 2),
    "part": ("part", 0),
    "inter_pair": ("inter", 0),
    "inter_single": ("inter", 1),
}
INTRA = ["world", "in_place", "part"]
UNROOTED = [*INTRA, "inter_pair"]


class Row(NamedTuple):
    describe: Callable[[Rank, Setting, str], Collective]
    kind: str
    variants: list[str]


TABLE = {
    "Barrier": Row(barrier, "", ["world", "inter_pair"]),
    "Bcast": Row(bcast, "", ["world", "part", "inter_pair", "inter_single"]),
    "Reduce": Row(reduce, "", [*VARIANTS]),
    "Allreduce": Row(allreduce, "", UNROOTED),
    "Scan": Row(allreduce, "", INTRA),
    "Exscan": Row(exscan, "", INTRA),
    "Reduce_scatter_block": Row(reduce_scatter, "", UNROOTED),
    "Reduce_scatter": Row(reduce_scatter, "v", UNROOTED),
    **{f"Gather{kind}": Row(gather, kind, [*VARIANTS]) for kind in ("", "v")},
    **{f"Scatter{kind}": Row(scatter, kind, [*VARIANTS]) for kind in ("", "v")},
    **{f"Allgather{kind}": Row(allgather, kind, UNROOTED) for kind in ("", "v")},
    **{f"Alltoall{kind}": Row(alltoall, kind, UNROOTED) for kind in ("", "v", "w")},
}


def describe(m: Rank, name: str, variant: str) -> Collective:
    comm, root = VARIANTS[variant]
    team = teams.team(m, comm)
    if comm == "part":
        root = team.members[-1]
    setting = Setting(m.rank, team, root, variant == "in_place", m.random.randint(1, 30))
    return TABLE[name].describe(m, setting, TABLE[name].kind)


def case(m: Rank, name: str, form: Form, variant: str, large: bool = False) -> None:
    m.large = large
    run_to_end(m, name, form, describe(m, name, variant))


def cases() -> Cases:
    for (name, row), form in itertools.product(TABLE.items(), Form):
        for variant in row.variants:
            yield f"{form.of(name)}/{variant}", partial(case, name=name, form=form, variant=variant)
        if name != "Barrier":
            large = partial(case, name=name, form=form, variant="world", large=True)
            yield f"{form.of(name)}/large", large
