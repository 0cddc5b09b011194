"""Neighbourhood collectives. A buffer has a block for MPI_PROC_NULL too, which does not count."""

import itertools
from functools import partial

import teams
from blocks import Collective, blocks, run_to_end
from rank import INT, TRIPLE, Cases, Form, Rank

KINDS = {
    "Neighbor_allgather": "",
    "Neighbor_allgatherv": "v",
    "Neighbor_alltoall": "",
    "Neighbor_alltoallv": "v",
    "Neighbor_alltoallw": "neighbor w",
}


def real_bytes(triples: list[int], neighbours: list[int | None]) -> int:
    return 12 * sum(size for size, rank in zip(triples, neighbours) if rank is not None)


def describe(m: Rank, name: str, shape: str) -> Collective:
    comm, sources, targets = teams.topology(m, shape)
    kind, gathers, base = KINDS[name], "allgather" in name, m.random.randint(1, 30)

    def block(source: int | None, target: int | None) -> int:
        return base + bool(kind) * (4 * (source or 0) + (0 if gathers else target or 0))

    # Open MPI wants like sizes for the two buffers, even if one has no blocks.
    spare = [] if kind else [None]
    back = [block(source, m.rank) for source in sources or spare]
    out = [block(m.rank, target) for target in targets or spare]
    if gathers:
        given = m.data(block(m.rank, None), TRIPLE)
        sent = 12 * block(m.rank, None) * any(target is not None for target in targets)
    else:
        given, sent = blocks(m, kind, out, TRIPLE), real_bytes(out, targets)
    return Collective([given, blocks(m, kind, back, INT), comm], sent, real_bytes(back, sources))


def case(m: Rank, name: str, form: Form, shape: str, large: bool = False) -> None:
    m.large = large
    run_to_end(m, name, form, describe(m, name, shape))


def cases() -> Cases:
    for name, form in itertools.product(KINDS, Form):
        for shape in teams.TOPOLOGIES:
            yield f"{form.of(name)}/{shape}", partial(case, name=name, form=form, shape=shape)
        yield f"{form.of(name)}/large", partial(
            case, name=name, form=form, shape="line", large=True
        )
