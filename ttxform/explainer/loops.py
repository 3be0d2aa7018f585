"""Each loop: the final TTGIR shows whether it is pipelined, and the pipeliner's remarks tell why not."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from xdsl.ir import Attribute, Operation

from ttxform.analysis.pipelining import LEAST_COPY_BITS
from ttxform.cost.demand import Demand
from ttxform.cost.timing import ring_of
from ttxform.dialects import scf, tt, ttg
from ttxform.errors import Position
from ttxform.explainer.edits import Option, Remove, Together, anchor_of
from ttxform.explainer.findings import Cause, Finding, Kind, Severity
from ttxform.explainer.loop_edits import CountedLoop, MaskedLoads, Stages, counter_of
from ttxform.explainer.profile import Profile
from ttxform.ir.concurrency import Barrier
from ttxform.ir.diagnostics import position_of
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.traits import Dot
from ttxform.ir.walk import enclosing, find_all, nested_ops
from ttxform.transforms.pipelining.remarks import Remark

_Said = dict[tuple[str, Position | None], Remark]
_STAGES = 3
_RANGE = f"`tl.range(..., num_stages={_STAGES})`"
_STILL_AWAITED = 1 / (2 * _STAGES)
_STILL_AWAITED_WITHOUT_DOT = 0.9
"""LLVM unrolls such a loop and starts its loads early. Of 7 timed on an H200, none gained from stages."""


def loop_findings(
    profile: Profile, remarks: Iterable[Remark], accesses: Sequence[Finding] = ()
) -> list[Finding]:
    """`accesses` are the findings about them, whose cures may also be those of a loop."""
    said: _Said = {(remark.subject, remark.position): remark for remark in remarks if remark.position}
    loads: dict[Operation | None, list[Operation]] = {}
    for op in (op for op in profile.timing.waits if not effects_of(op) & Effect.WRITE_GLOBAL):
        loads.setdefault(enclosing(op, scf.LoopOp), []).append(op)
    loops = find_all(profile.module, scf.LoopOp)
    return [_Loop(loop, loads.get(loop, []), profile, said, accesses).finding() for loop in loops]


class _Loop:
    def __init__(
        self,
        loop: scf.LoopOp,
        loads: list[Operation],
        profile: Profile,
        said: _Said,
        accesses: Sequence[Finding],
    ) -> None:
        self.loop, self.loads, self.profile, self.said, self.accesses = loop, loads, profile, said, accesses
        self.remark = said.get(("loop", position_of(loop)))
        self.has_dot = any(op.has_trait(Dot) for op in nested_ops(loop))
        self.ahead = list(filter(self._is_ahead, loads))
        self.behind = [load for load in loads if load not in self.ahead]

    def _is_ahead(self, load: Operation) -> bool:
        if ring_of(load):
            return True
        # It travels through registers.
        remark = self.said.get(("load", position_of(load)))
        if remark and self.remark:
            return min(remark.stages, self.remark.stages) > 1
        users = (use.operation for result in load.results for use in result.uses)
        return any(isinstance(user, ttg.LocalStoreOp) and ring_of(user) for user in users)

    def finding(self) -> Finding:
        timing, ahead, behind = self.profile.timing, self.ahead, self.behind
        stages = self.remark.stages if self.remark else 1
        if stages == 1:
            # Another pass than our pipeliner may have made rings.
            stages = max(map(ring_of, ahead), default=1)
        stages = max(stages, 2) if ahead else 1
        if ahead:
            title = f"the loop is pipelined in {stages} stages"
            title += f", but waits for {len(behind)} of its {len(self.loads)} loads" * bool(behind)
        else:
            title = "the loop is not pipelined" + (
                ", so each iteration waits for its loads" if behind else ", and has no loads of its own"
            )
        facts = {
            "pipelined": bool(ahead),
            "stages": stages,
            "loads": len(self.loads),
            "loads_ahead": len(ahead),
            "trips": timing.runs.trips.get(self.loop, 0),
            "trips_assumed": self.loop in timing.runs.assumed,
            "assumes": list(dict.fromkeys(x for load in ahead for x in self._of(load).assumes)),
        }
        left = _STILL_AWAITED if self.has_dot else _STILL_AWAITED_WITHOUT_DOT
        demands = {load: timing.demands[load] for load in behind if load in timing.demands}
        saved = timing.saved_by({op: x._replace(latency=x.latency * left) for op, x in demands.items()})
        severity = Severity.SLOW if behind else Severity.OK
        return Finding(Kind.LOOP, severity, self.loop, title, self._causes() if behind else [], facts, saved)

    def _of(self, load: Operation) -> Remark:
        return self.said.get(("load", position_of(load))) or Remark("load", None, 1, "")

    def _causes(self) -> list[Cause]:
        loop, at = self.loop, anchor_of(self.loop)
        if isinstance(loop, scf.WhileOp):
            cure, edit = "write it as a `for` loop over `range`", at and counter_of(loop) and CountedLoop(at)
            text = "only `for` loops are pipelined"
            if not edit or not self.has_dot:
                return [Cause("while-loop", text, None, cure, doubtful=True)]
            return [Cause("while-loop", text, None, cure, edit)]
        if self.profile.as_given:
            return []
        if self.remark and not self.ahead and (cause := self._of_the_loop(self.remark)):
            return [cause]
        timing = self.profile.timing
        loads = sorted(self.behind, key=lambda load: -timing.demands.get(load, Demand()).latency)
        causes = list(dict.fromkeys(cause for load in loads for cause in self._of_a_load(load)))
        included = {part for x in causes if isinstance(x.edit, Together) for part in x.edit.parts}
        return [replace(x, cure="", edit=None) if x.edit in included else x for x in causes]

    def _blamed(self, remark: Remark) -> Operation | None:
        suspects = (op for op in nested_ops(self.loop) if op.regions or not op.results)
        return remark.blamed and next((op for op in suspects if position_of(op) == remark.blamed), None)

    def _of_the_loop(self, remark: Remark) -> Cause | None:
        """What keeps all its loads back, unless they each have a reason of their own."""
        if (self.profile.stages or 0) < 2 and self.has_dot:
            cure, edit = f"use num_stages={_STAGES}", Option("num_stages", _STAGES)
            return Cause("one-stage", remark.reason, None, cure, edit)
        blamed = self._blamed(remark)
        if blamed and (blamed.has_trait(Barrier) or isinstance(blamed, (tt.AssertOp, tt.PrintOp))):
            at = anchor_of(blamed) if self.has_dot else None
            edit = at and Remove(at)
            return Cause("ordered-loop", remark.reason, blamed.location, remark.advice, edit, not edit)
        if any(self._of(load).reason for load in self.behind if self._of(load).stages == 1):
            return None
        return self._advised("unsuitable-loop", remark.reason, remark, blamed.location if blamed else None)

    def _advised(self, code: str, text: str, remark: Remark, location: Attribute | None) -> Cause:
        if "num_stages" in remark.advice and (at := anchor_of(self.loop)):
            if self.has_dot:
                return Cause(code, text, location, f"loop over {_RANGE}", Stages(at, _STAGES))
            cure = f"loop over {_RANGE}, though a loop without a dot seldom gains from that"
            return Cause(code, text, location, cure, doubtful=True)
        return Cause(code, text, location, remark.advice, doubtful=True)

    def _of_a_load(self, load: Operation) -> list[Cause]:
        if not (remark := self._of(load)).reason:
            return []
        text = f"a load stays behind: {remark.reason}"
        cause = self._advised("load-behind", text, remark, load.location)
        blamed, at = self._blamed(remark), anchor_of(self.loop)
        if self.has_dot and isinstance(blamed, scf.IfOp) and (branch := anchor_of(blamed)) and at:
            cure = f"load before the `if`, with its condition in the mask, and loop over {_RANGE}"
            edit = Together((MaskedLoads(branch), Stages(at, _STAGES)))
            return [Cause("load-behind", text, load.location, cure, edit)]
        narrow = [x for found in self.accesses if found.op is load for x in found.causes if x.cure]
        access = self.profile.timing.accesses.get(load)
        copied = (
            access.width(self.profile.timing.axes) * access.element_bytes * 8 if access else LEAST_COPY_BITS
        )
        if narrow and copied < LEAST_COPY_BITS and "num_stages" not in remark.advice:
            return [replace(cause, cure="", edit=None), *narrow]
        return [cause]
