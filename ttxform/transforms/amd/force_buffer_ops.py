from dataclasses import dataclass

from xdsl.ir import BlockArgument, Operation, SSAValue

from ttxform.analysis.flow import backward_slice
from ttxform.analysis.ranges import RangeAnalysis
from ttxform.dialects import arith, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.constants import int_attr
from ttxform.ir.diagnostics import error_at, warn_at
from ttxform.ir.locations import variable_name
from ttxform.ir.types import bit_width
from ttxform.ir.walk import find_all
from ttxform.transforms.amd.pointers.tracking import POINTER_RANGE, WINDOW_BYTES, made_from, small_arguments
from ttxform.transforms.base import Pass

# With operands that are not negative, these are largest at the last element of every range.
_RISING = (
    arith.AddIOp,
    arith.MulIOp,
    arith.ExtSIOp,
    tt.SplatOp,
    tt.BroadcastOp,
    tt.ExpandDimsOp,
    tt.MakeRangeOp,
)


def _name(argument: BlockArgument) -> str:
    return variable_name(argument.location) or f"argument {argument.index}"


def _steps_from_argument(pointer: SSAValue) -> tuple[SSAValue, list[SSAValue]]:
    """The pointer that no single other one is the source of, and the offsets added since."""
    steps: list[SSAValue] = []
    while isinstance(pointer.owner, Operation) and len(before := made_from(pointer)) == 1:
        steps += [pointer.owner.offset] if isinstance(pointer.owner, tt.AddPtrOp) else []
        pointer = before[0]
    return pointer, steps


def _reaches_its_bound(steps: list[SSAValue], ranges: RangeAnalysis) -> bool:
    parts = backward_slice(steps, lambda op: isinstance(op, _RISING))
    return all(
        ranges[v].low >= 0 and (isinstance(v.owner, _RISING) or ranges[v].constant is not None) for v in parts
    )


def _refuse_if_outside(op: tt.PointerAccessOp, assumed: list[BlockArgument], ranges: RangeAnalysis) -> None:
    root, steps = _steps_from_argument(op.ptr)
    if not isinstance(root, BlockArgument) or root not in assumed or op.access_mask is not None:
        return
    size = max(1, bit_width(tt.pointee_type(root.type)) // 8)
    low, high = (size * sum(ranges.at(step, op)[end] for step in steps) for end in (0, 1))
    reached = high if high < 0 or _reaches_its_bound(steps, ranges) else max(low, 0)
    if not 0 <= reached <= WINDOW_BYTES - size:
        raise error_at(
            op,
            f"buffer ops cannot be forced: '{op.name}' goes {reached:,} bytes from {_name(root)}, "
            "but a buffer reaches from 0 to 2 GiB",
        )


@dataclass(frozen=True)
class ForceBufferOps(Pass):
    """Takes the user's word that every access lies within 2 GiB above its pointer argument."""

    name = "ttx-amd-force-buffer-ops"

    def run(self, module: ModuleOp) -> None:
        for kernel in (function for function in find_all(module, tt.FuncOp) if function.is_public):
            marked = small_arguments(kernel)
            assumed = [argument for argument in kernel.args if marked.get(argument) is False]
            if not assumed:
                continue
            ranges = RangeAnalysis(kernel)
            for access in find_all(kernel, tt.PointerAccessOp):
                _refuse_if_outside(access, assumed, ranges)
            attributes = kernel.argument_attributes()
            for argument in assumed:
                attributes[argument.index][POINTER_RANGE] = int_attr(32)
            kernel.set_argument_attributes(attributes)
            names = ", ".join(map(_name, assumed))
            warn_at(kernel, f"assuming that @{kernel.sym_name} accesses only the first 2 GiB from: {names}")
