"""Which conflicts in global memory nothing orders: between the warps of a program, or between programs."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from xdsl.ir import Operation

from ttxform.interp.memory import ATOMIC, LOAD, STORE, Memory
from ttxform.interp.numbers import Value
from ttxform.interp.races.conflicts import AccessEvent, Conflicts, find_conflicts
from ttxform.interp.races.holders import Demand, Holders, holders_of
from ttxform.interp.races.race import Hazard, Race

_VERBS = {LOAD: "reads", STORE: "writes", ATOMIC: "updates"}


class Judge:
    def __init__(self, module: Operation, memory: Memory) -> None:
        self._module, self._memory = module, memory
        self._holders: dict[Operation, Holders] = {}

    @cached_property
    def _demand(self) -> Demand:
        return Demand(self._module)

    def _holders_of(self, access: AccessEvent) -> Holders:
        op = access.op
        if op not in self._holders:
            holders = holders_of(op, access.size)
            if access.kind != LOAD or access.agent is not access.group:
                holders = holders._replace(copies=0)
            elif holders.copies:
                holders = holders._replace(copies=holders.copies & self._demand.of_results(op))
            self._holders[op] = holders
        return self._holders[op]

    def between_warps(self, accesses: Sequence[AccessEvent], within_ops: bool) -> Iterator[Race]:
        for conflicts in find_conflicts(accesses, within_ops):
            holders = [self._holders_of(access) for access in conflicts.accesses]
            threads = conflicts.spread([each.first for each in holders])
            first, second = conflicts.source[conflicts.earlier], conflicts.source[conflicts.later]
            unordered = ~_ordered(conflicts, holders, threads // holders[0].threads.lanes)
            is_store = np.array([access.kind == STORE for access in conflicts.accesses])
            for hazard, chosen in (
                (Hazard.WARPS, unordered & (first != second)),
                (Hazard.LANES, unordered & (first == second) & is_store[first] & within_ops),
            ):
                for pieces in conflicts.examples(chosen) if chosen.any() else ():
                    pair = [conflicts.accesses[conflicts.source[piece]] for piece in pieces]
                    names = [self._actor(access, int(threads[at])) for access, at in zip(pair, pieces)]
                    yield self._race(hazard, pair, names, int(conflicts.addresses[pieces[1]]))

    def _actor(self, access: AccessEvent, thread: int) -> str:
        if access.agent is not access.group:
            return "an asynchronous copy"
        _, copies, threads = self._holders_of(access)
        cta, warp = divmod(thread // threads.lanes, threads.warps)
        name = f"warp {warp} (thread {thread % threads.per_cta})" + f" of CTA {cta}" * (threads.ctas > 1)
        return f"each of {1 << copies.bit_count()} warps" if copies else name

    def between_programs(
        self, accesses: Sequence[AccessEvent], atomics: Mapping[tuple[int, ...], int]
    ) -> Iterator[Race]:
        """Finds races across programs. An atomic after one access and before the other may be their lock."""
        for conflicts in find_conflicts(accesses):
            first, second = conflicts.source[conflicts.earlier], conflicts.source[conflicts.later]
            programs = np.array([access.program for access in conflicts.accesses])
            releases = np.array([a.atomics < atomics[a.program] for a in conflicts.accesses])
            acquires = np.array([a.atomics > 0 for a in conflicts.accesses])
            chosen = (programs[first] != programs[second]).any(1) & ~(releases[first] & acquires[second])
            for pieces in conflicts.examples(chosen):
                pair = [conflicts.accesses[conflicts.source[piece]] for piece in pieces]
                names = [f"program {access.program}" for access in pair]
                yield self._race(Hazard.PROGRAMS, pair, names, int(conflicts.addresses[pieces[1]]))

    def _race(self, hazard: Hazard, pair: Sequence[AccessEvent], names: Sequence[str], address: int) -> Race:
        earlier, later = pair
        other = f"{names[0]}{' of another partition' * (earlier.group is not later.group)}"
        message = (
            f"{_VERBS[later.kind]} {self._memory.describe(address)} in {names[1]}, and nothing orders that "
            f"after {names[0] if hazard is Hazard.PROGRAMS else other} {_VERBS[earlier.kind]} it"
        )
        place = self._memory.buffer_at(address).spec.name
        return Race(hazard, place, earlier.op, later.op, message, later.program)


def _ordered(conflicts: Conflicts, holders: Sequence[Holders], warps: Value) -> Value:
    """For each conflict, whether one warp makes both accesses, or the second has seen the first end."""
    accesses, earlier, later = conflicts.accesses, conflicts.earlier, conflicts.later
    first, second = conflicts.source[earlier], conflicts.source[later]
    agents = {agent: n for n, agent in enumerate(dict.fromkeys(a.agent for a in accesses))}
    facts = [(agents[a.agent], agents.get(a.group, -1), a.tick, a.cluster_barriers) for a in accesses]
    agent, group, tick, cluster_barriers = np.array(facts).T
    copies = np.array([each.copies for each in holders])
    # The bits in which the number of a warp of the first may differ from that of a warp of the second.
    apart = warps[earlier] ^ warps[later] | copies[first] | copies[second]
    seen = np.array([[a.clock.get(each, 0) for each in agents] for a in accesses])
    has_seen = seen[second, agent[first]] >= tick[first]
    if holders[0].threads.ctas > 1:
        in_threads = (agent == group)[first] & (agent[first] == agent[second])
        crosses = in_threads & (apart >= np.array([each.threads.warps for each in holders])[first])
        has_seen &= ~crosses | (cluster_barriers[first] != cluster_barriers[second])
    return has_seen | ((agent[first] == group[second]) & (apart == 0))
