"""Follows a run: is told of each access, barrier and wait, and collects the races."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Any

from xdsl.ir import Operation

from ttxform.analysis.barriers import barriers_around, crosses_ctas
from ttxform.dialects import arith, scf
from ttxform.dialects.builtin import inherited_int
from ttxform.dialects.threads import NUM_CTAS, has_layouts
from ttxform.interp.memory import ATOMIC, LOAD, STORE, Memory
from ttxform.interp.numbers import Value
from ttxform.interp.races.buffers import History, Use
from ttxform.interp.races.clocks import Agent, Group
from ttxform.interp.races.conflicts import AccessEvent
from ttxform.interp.races.global_memory import Judge
from ttxform.interp.races.race import Hazard, Race
from ttxform.interp.table import RULES, Function
from ttxform.ir.concurrency import AsyncWork, ForwardsOperands
from ttxform.ir.traits import WarpGroupDot
from ttxform.limits import MAX_REMEMBERED_ACCESSES

# An access counts as this many elements at least, for its bookkeeping.
_LEAST_WEIGHT = 256


class Scope(IntEnum):
    """Which races are looked for. Each scope includes those before it."""

    NONE = 0
    WARPS = 1
    STORES = 2
    """Also those between plain stores of two programs, and within one store."""
    PROGRAMS = 3


class _Log(list[AccessEvent]):
    weight = 0

    def add(self, access: AccessEvent) -> bool:
        """Returns whether the log is full."""
        self.append(access)
        self.weight += max(len(access.addresses), _LEAST_WEIGHT)
        return self.weight > MAX_REMEMBERED_ACCESSES


class Watch:
    def __init__(self, module: Operation, memory: Memory, scope: Scope) -> None:
        self._scope, self._judge = scope, Judge(module, memory)
        self._sees_warps = scope >= Scope.WARPS and has_layouts(module)
        self._in_cluster = (inherited_int(module, NUM_CTAS) or 1) > 1
        self._races: dict[tuple[Hazard, str, Operation, Operation], Race] = {}
        self._across = _Log()
        self._atomics: dict[tuple[int, ...], int] = {}
        self._op = module
        self._log = _Log()
        self.start_program((0, 0, 0))
        if self._sees_warps or scope >= Scope.STORES:
            memory.on_access = self._access_global

    def start_program(self, program: tuple[int, ...]) -> None:
        self._settle(forget=True)
        self._program, self._atomics[program], self._cluster_barriers = program, 0, 0
        self.group = Group()
        """The warps that are running."""
        self.in_partitions = False
        self._queue: Agent | None = None
        self._started: list[AccessEvent] = []
        self._histories: dict[Operation, History] = {}
        self._dots: dict[int, tuple[Value, Operation, Agent, int]] = {}

    def finish(self) -> list[Race]:
        self._settle(forget=True)
        self._settle_programs()
        return list(self._races.values())

    def watching(self, op: Operation, function: Function) -> Function:
        """The function of `op`, with what the op means for the order of accesses."""
        if not (self._sees_warps or self._scope >= Scope.STORES):
            return function
        if self._sees_warps:
            function = self._awaiting_dots(op, function)
        before, after = barriers_around(op) if self._sees_warps else (False, False)
        if not after and (op.name not in RULES or op.regions):
            return function

        def watched(*operands: Value) -> Value:
            self._op = op
            if before:
                self.barrier()
            results = function(*operands)
            if after:
                self.barrier(of_cluster=self._in_cluster and crosses_ctas(op))
            return results

        return watched

    def barrier(self, of_cluster: bool = False) -> None:
        self.group.barrier()
        self._cluster_barriers += of_cluster
        if self._log and not self.in_partitions and (of_cluster or not self._in_cluster):
            self._settle()

    @contextmanager
    def asynchronously(self, queue: Agent) -> Iterator[None]:
        """Lets the accesses made meanwhile last until the current tick of `queue` is waited for."""
        self._queue = queue
        try:
            yield
        finally:
            self._queue = None
        started, self._started = self._started, []
        for access in started:
            # The barrier that the op's buffer may need comes before all of the op.
            access.clock = self.group.clock
            self._remember(access)

    def _report(self, races: Iterable[Race]) -> None:
        for race in races:
            self._races.setdefault((race.hazard, race.place, race.earlier, race.later), race)

    # Global memory

    def _access_global(self, kind: int, addresses: Value, values: Value, mask: Value, reach: range) -> None:
        group, program = self.group, self._program
        agent = self._queue or group
        order = agent.tick, group.clock, program, self._cluster_barriers, self._atomics[program]
        access = AccessEvent(self._op, kind, addresses, values, mask, reach, group, agent, *order)
        self._atomics[program] += kind == ATOMIC
        crosses = self._scope is Scope.PROGRAMS or (self._scope is Scope.STORES and kind == STORE)
        if crosses and self._across.add(access):
            self._settle_programs()
        if self._queue is not None:
            self._started.append(access)
        else:
            self._remember(access)

    def _remember(self, access: AccessEvent) -> None:
        if self._sees_warps and self._log.add(access):
            self._settle(forget=True)

    def _settle(self, forget: bool = False) -> None:
        """Judges the log, and keeps of it only what is still in flight."""
        log, self._log = self._log, _Log()
        if any(access.kind != LOAD for access in log):
            self._report(self._judge.between_warps(log, within_ops=self._scope is Scope.STORES))
        for access in () if forget else log:
            if not self.group.has_seen(access.agent, access.tick):
                self._log.add(access)

    def _settle_programs(self) -> None:
        log, self._across = self._across, _Log()
        self._report(self._judge.between_programs(log, self._atomics))

    # Shared and tensor memory

    def history(self, allocation: Operation, is_shared: bool) -> History:
        return self._histories.setdefault(allocation, History(is_shared))

    def access_buffer(self, history: History, slots: Value, writes: bool, frees: bool = False) -> None:
        if not self._sees_warps:
            return
        group = self.group
        agent = self._queue or group
        use = Use(self._op, slots, writes, group, agent, agent.tick)
        needs_barrier = False
        for old in history.add(use):
            if old.agent is group:
                needs_barrier = history.is_shared and not frees
            elif not (old.agent is agent is group.queues.get(AsyncWork.TENSOR_MEMORY_DOT)):
                self._report([self._buffer_race(history, old, use, frees)])
        if needs_barrier:
            # Triton's membar analysis puts one here, before the access.
            self.barrier()
            list(history.add(use._replace(tick=agent.tick)))

    def _buffer_race(self, history: History, old: Use, new: Use, frees: bool) -> Race:
        place = "shared memory" if history.is_shared else "tensor memory"
        verb = "frees" if frees else "writes" if new.writes else "reads"
        who = "another partition" if old.agent is old.group else f"the asynchronous '{old.op.name}'"
        doing = "writing" if old.writes else "reading"
        message = f"{verb} a buffer in {place} that {who} may still be {doing}: no wait covers it"
        hazard = Hazard.EARLY_REUSE if new.writes else Hazard.EARLY_READ
        return Race(hazard, place, old.op, new.op, message, self._program)

    # The registers of asynchronous dots

    def start_dot(self, result: Value) -> None:
        """`result` is not there until the dot, which was just committed, is waited for."""
        if self._sees_warps:
            queue = self.group.queue(AsyncWork.WARP_GROUP_DOT)
            self._dots[id(result)] = result, self._op, queue, queue.tick - 1

    def wait_for_dots(self, pending: int) -> None:
        self.group.wait(self.group.queue(AsyncWork.WARP_GROUP_DOT), pending)
        self._dots = {key: dot for key, dot in self._dots.items() if not self.group.has_seen(*dot[2:])}

    def _awaiting_dots(self, op: Operation, function: Function) -> Function:
        """Reports uses of a dot's result before its wait, unless they only hand it on or add to it."""
        is_dot = op.has_trait(WarpGroupDot)
        suspects = [n for n, value in enumerate(op.operands[: 1 if is_dot else None]) if _is_mma(value.type)]
        is_choice = isinstance(op, arith.SelectOp) and 0 not in suspects
        if not suspects or is_choice or isinstance(op, scf.LoopOp) or op.has_trait(ForwardsOperands):
            return function

        def awaiting(*operands: Value) -> Value:
            for n in suspects if self._dots else ():
                if (dot := self._dots.get(id(operands[n]))) is not None:
                    message = "uses the result of an asynchronous dot that no wait covers"
                    self._report([Race(Hazard.EARLY_READ, "registers", dot[1], op, message, self._program)])
            return function(*operands)

        return awaiting


def _is_mma(of: Any) -> bool:
    return getattr(getattr(of, "encoding", None), "name", None) == "ttg.nvidia_mma"
