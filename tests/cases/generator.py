"""Random valid programs.

A round posts all its receives first, so that no send or collective after them can deadlock. Its
requests are then completed in random batches, in random order, by random calls.
"""

from functools import partial

import collective
import neighbour
import onesided
import teams
from blocks import run
from completion import COMPLETIONS, complete
from point import Message, receive, send
from rank import RANKS, WORLD, Cases, Form, Rank

ROUNDS = 25
PEERS = [*RANKS, *RANKS, None]


class Round:
    def __init__(self, m: Rank) -> None:
        self.m = m
        self.persistent: list[range] = []
        self.completions = COMPLETIONS

    def begin(self, place: range, form: Form) -> None:
        if form == Form.PERSISTENT:
            self.m.start(place, together=place.start % 2 == 0)
            self.persistent.append(place)

    def messages(self) -> None:
        m, choose = self.m, self.m.random.choice
        plan = [
            (choose(PEERS), choose(PEERS), choose([0, 1, 7, 90, 600]) + choose(range(3)), tag)
            for tag in range(m.random.randint(1, 20))
        ]
        for source, target, triples, tag in plan:
            form = choose([Form.NONBLOCKING, Form.PERSISTENT])
            if target == m.rank:
                self.begin(receive(m, Message(source, triples, tag), form), form)
        for source, target, triples, tag in m.random.sample(plan, len(plan)):
            form, mode = choose(list(Form)), choose(["Send", "Ssend", "Bsend"])
            if source == m.rank:
                self.begin(send(m, Message(target, triples, tag), form, mode), form)

    def collective(self, forms: list[Form]) -> None:
        m, choose = self.m, self.m.random.choice
        name, form = choose([*collective.TABLE, *neighbour.KINDS]), choose(forms)
        if name in neighbour.KINDS:
            described = neighbour.describe(m, name, choose(teams.TOPOLOGIES))
        else:
            described = collective.describe(m, name, choose(collective.TABLE[name].variants))
        if form == Form.PERSISTENT:
            # MPICH's MPI_Testall fails on these, and MPICH 4 never finds them inactive.
            self.completions = ["Wait", "Test", "Waitall"]
        self.begin(run(m, name, form, described), form)

    def finish(self) -> None:
        m, choose = self.m, self.m.random.choice
        count = m.take("requests", 0).start
        cuts = [0, *sorted(round(m.random.random() * count) for _ in range(3)), count]
        for start, stop in m.random.sample(list(zip(cuts, cuts[1:])), len(cuts) - 1):
            function, ignore = choose(self.completions), choose([False, True])
            if start < stop:
                complete(m, range(start, stop), function, ignore)
        for place in self.persistent:
            m.free(place)


def epoch(m: Rank) -> None:
    m.call("Win_lock_all", 0, onesided.WINDOW)
    for _ in range(m.random.randint(1, 6)):
        targets = [m.random.choice(PEERS) for _ in RANKS]
        onesided.operate(m, m.random.choice(onesided.FUNCTIONS), targets[m.rank])
    m.call("Win_unlock_all", onesided.WINDOW)
    m.call("Barrier", WORLD)


def play(m: Rank, forms: list[Form]) -> None:
    round_ = Round(m)
    round_.messages()
    for _ in range(m.random.randint(0, 3)):
        round_.collective(forms)
    round_.finish()
    if m.random.random() < 0.3:
        epoch(m)


def cases(seed: int) -> Cases:
    """A case's name seeds its random numbers. Only some rounds have persistent collectives."""
    for number in range(ROUNDS):
        name = f"seed_{seed}/round_{number}"
        if number % 3 == 0:
            yield f"{name}/persistent", partial(play, forms=list(Form))
        else:
            yield name, partial(play, forms=[Form.BLOCKING, Form.NONBLOCKING])
