"""The communicators that every program starts with."""

from typing import NamedTuple

from rank import NO, NO_INFO, RANKS, SELF, WORLD, Rank
from syntax import Code, compiled_only, element, reference, result

PART, INTER, LINE, ALONE, STAR, ARROWS = (element("teams", index) for index in range(6))

# The two groups of PART and INTER, each in its own order.
GROUPS = ([2, 0], [1])
STAR_EDGES = ([1, 2], [0], [0])
ARROW_EDGES = ((0, 1), (0, 2), (1, 2))


class Team(NamedTuple):
    """Ranks are named by their place in the world."""

    comm: Code
    members: list[int]
    peers: list[int]  # the members again, or the remote group


class Topology(NamedTuple):
    """None is MPI_PROC_NULL."""

    comm: Code
    sources: list[int | None]
    targets: list[int | None]


def colour(rank: int) -> int:
    return int(rank in GROUPS[1])


def team(m: Rank, name: str) -> Team:
    own, other = GROUPS[colour(m.rank)], GROUPS[1 - colour(m.rank)]
    return {
        "world": Team(WORLD, list(RANKS), list(RANKS)),
        "part": Team(PART, own, own),
        "inter": Team(INTER, own, other),
    }[name]


TOPOLOGIES = ["line", "alone", "star", "arrows"]


def topology(m: Rank, name: str) -> Topology:
    beside = [rank if rank in RANKS else None for rank in (m.rank - 1, m.rank + 1)]
    return {
        "line": Topology(LINE, beside, beside),
        "alone": Topology(ALONE, [None, None], [None, None]),
        "star": Topology(STAR, [*STAR_EDGES[m.rank]], [*STAR_EDGES[m.rank]]),
        "arrows": Topology(
            ARROWS,
            [source for source, target in ARROW_EDGES if target == m.rank],
            [target for source, target in ARROW_EDGES if source == m.rank],
        ),
    }[name]


def create_line(m: Rank, parent: Code, length: int, comm: Code) -> None:
    shape = [compiled_only(1), m.array("ints", [length]), m.array("logicals", [NO])]
    m.call("Cart_create", parent, *shape, NO, result(comm))


def create_star(m: Rank, comm: Code) -> None:
    ends = [sum(map(len, STAR_EDGES[: rank + 1])) for rank in RANKS]
    edges = [edge for edges in STAR_EDGES for edge in edges]
    shape = [compiled_only(len(RANKS)), m.array("ints", ends), m.array("ints", edges)]
    m.call("Graph_create", WORLD, *shape, NO, result(comm))


def create_arrows(m: Rank, comm: Code) -> None:
    sides = []
    for side in topology(m, "arrows")[1:]:
        ranks = [rank for rank in RANKS if rank in side]
        weights = compiled_only(m.array("ints", [1] * len(ranks)))
        sides += [compiled_only(len(ranks)), m.array("ints", ranks), weights]
    m.call("Dist_graph_create_adjacent", WORLD, *sides, compiled_only(NO_INFO, NO), result(comm))


def create(m: Rank) -> None:
    _, own, other = team(m, "inter")
    m.call("Comm_split", WORLD, colour(m.rank), own.index(m.rank), result(PART))
    m.call("Intercomm_create", PART, 0, WORLD, other[0], 99, result(INTER))
    create_line(m, WORLD, len(RANKS), LINE)
    create_line(m, SELF, 1, ALONE)
    create_star(m, STAR)
    create_arrows(m, ARROWS)


def destroy(m: Rank) -> None:
    for comm in (PART, INTER, LINE, ALONE, STAR, ARROWS):
        m.call("Comm_free", reference(comm))
