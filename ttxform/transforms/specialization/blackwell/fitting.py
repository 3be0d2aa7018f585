"""Specializes a loop in a copy of its module, with rings as deep as shared and tensor memory allow."""

from typing import Any

from ttxform.cost.shared_memory import SharedMemory, buffer_bytes
from ttxform.cost.tensor_memory import tensor_memory_columns
from ttxform.dialects import scf, tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import target_of
from ttxform.errors import TtxformError
from ttxform.ir.walk import enclosing, find_all
from ttxform.rewrite.dead_code import erase_dead_code
from ttxform.targets import Target
from ttxform.transforms.choices import choose
from ttxform.transforms.nvidia.tma_copies import buffer_type
from ttxform.transforms.specialization.blackwell.assembly import assemble
from ttxform.transforms.specialization.blackwell.legality import check_loop
from ttxform.transforms.specialization.scopes import Unsuitable


def specialize(module: ModuleOp, loop: scf.LoopOp, stages: int) -> bool:
    """Tells whether it did. If not, the module is as it was, and the candidate has the reason."""
    if candidate := choose("specialize-marked-loop", loop):
        try:
            check_loop(loop)
            module.take_contents(_fitted(module, find_all(module, scf.LoopOp).index(loop), stages))
        except Unsuitable as reason:
            candidate.refuse(str(reason))
        except TtxformError as error:
            candidate.refuse(error.message)
    return bool(candidate)


def _bytes_in_buffers(module: ModuleOp, function: tt.FuncOp, target: Target) -> int:
    """The most that are live at once. Scratch is left out, since later passes remove most conversions."""
    placed = SharedMemory(module, target, module.release).buffers(function)
    own = [buffer for buffer in placed if isinstance(buffer.op, ttg.LocalAllocOp)]
    return max(sum(x.size for x in own if x.live.start <= at.live.start < x.live.end) for at in own)


def _fitted(module: ModuleOp, number: int, stages: int) -> ModuleOp:
    target: Any = target_of(module)
    slots, doubles = stages, True
    while True:
        copy = module.clone()
        loop: Any = find_all(copy, scf.LoopOp)[number]
        function: Any = enclosing(loop, tt.FuncOp)
        # Until it is lowered, a descriptor store does not show the buffer that it takes.
        stores = find_all(loop, (tt.DescriptorWriteOp, tt.DescriptorScatterOp))
        staged = max((buffer_bytes(buffer_type(op, mutable=True)) for op in stores), default=0)
        assemble(loop, slots, doubles)
        erase_dead_code(function)
        if tensor_memory_columns(function) > target.tensor_memory_columns:
            if not doubles:
                raise Unsuitable("its buffers do not fit in tensor memory")
            doubles = False
        elif _bytes_in_buffers(copy, function, target) + staged > target.shared_memory_bytes:
            if slots <= 2:
                raise Unsuitable("its rings do not fit in shared memory")
            slots -= 1
        else:
            return copy
