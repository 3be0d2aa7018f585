from dataclasses import dataclass

from xdsl.ir import Operation

from ttxform.dialects import scf, tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import DotOperandEncoding, LinearEncoding
from ttxform.ir.constants import int_attr, splat_raw
from ttxform.ir.values import users
from ttxform.ir.walk import block_ops, find_all, holder_in
from ttxform.releases import Pipeline
from ttxform.transforms.base import Pass

_STAGE, _CLUSTER = "loop.stage", "loop.cluster"
# The places that Triton's chained schedule gives to the two dots, and to their loads.
_DOT_STAGES = [2, 3]
_SECOND_LOADS_STAGE = 1
_FIRST_LOADS = {_STAGE: int_attr(0), _CLUSTER: int_attr(5)}


def _stage(op: Operation) -> int | None:
    return splat_raw(op.attributes.get(_STAGE))


def _may_be_buffered(load: Operation) -> bool:
    """Whether the pipeliner may put a load in LDS. Any other is carried in registers, and ready at once."""
    return any(
        isinstance(user, ttg.LocalAllocOp)
        or (
            isinstance(user, ttg.ConvertLayoutOp)
            and isinstance(user.result.type.encoding, (DotOperandEncoding, LinearEncoding))
        )
        for user in users(load.results[0])
    )


def _is_needed_before(load: Operation, dot: Operation, loop: scf.ForOp) -> bool:
    """Whether an op that the schedule places ahead of `dot` depends on `load`."""
    place = _stage(dot), splat_raw(dot.attributes.get(_CLUSTER))
    reached, seen = [load], {load}
    for op in reached:
        for user in (user for result in op.results for user in users(result)):
            user = holder_in(loop.body, user)
            if user is None or user in seen:
                continue
            if _STAGE not in user.attributes:
                seen.add(user)
                reached.append(user)
            elif (_stage(user), splat_raw(user.attributes.get(_CLUSTER))) < place:
                return True
    return False


def _unschedule(loop: scf.ForOp) -> None:
    loop.attributes.pop("tt.scheduled_max_stage", None)
    for op in block_ops(loop.body):
        for name in (_STAGE, _CLUSTER):
            op.attributes.pop(name, None)


@dataclass(frozen=True)
class AdvanceChainedLoads(Pass):
    """Schedules a load that is needed between two chained dots as early as the first dot's loads.

    Triton's four-stage schedule for two dots takes every load that only reaches the second for one of its
    operands, and fills its buffer just in time for that dot. A bias added between the two is read before
    then. A loop on which the release's pipeliner would crash loses its schedule.
    """

    name = "ttx-amd-advance-chained-loads"

    def run(self, module: ModuleOp) -> None:
        for loop in find_all(module, scf.ForOp):
            ops = block_ops(loop.body)
            dots = [op for op in ops if isinstance(op, tt.DotOp)]
            if list(map(_stage, dots)) != _DOT_STAGES:
                continue
            loads = [op for op in ops if isinstance(op, tt.LOADS) and _stage(op) is not None]
            if not module.release.has(Pipeline.CHAINED_LOADS_IN_REGISTERS) and not all(
                map(_may_be_buffered, loads)
            ):
                _unschedule(loop)
            for load in (op for op in loads if _stage(op) == _SECOND_LOADS_STAGE):
                if _may_be_buffered(load) and _is_needed_before(load, dots[1], loop):
                    load.attributes.update(_FIRST_LOADS)
