"""Lays the tensors of a partition out for another number of warps."""

from typing import Any

from xdsl.ir import Block, Operation, Region

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.axis.hints import LARGEST_HINT
from ttxform.analysis.origins import defined_values
from ttxform.dialects import arith, tt, ttg, ttng
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.history import release_of
from ttxform.dialects.threads import NUM_WARPS, threads_of
from ttxform.ir.constants import int_attr
from ttxform.ir.control_flow import ControlFlowOp
from ttxform.ir.traits import IsTerminator
from ttxform.ir.types import FunctionType, TensorType
from ttxform.ir.values import set_type, types_of
from ttxform.ir.walk import enclosing, find_all, nested_ops
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.relayout import convert_operand, convert_result
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.layouts.legality import rule_of
from ttxform.transforms.layouts.optimize import optimize_layouts
from ttxform.transforms.nvidia.tmem.accesses import default_registers
from ttxform.transforms.ttgir.coalescing import coalesce_accesses
from ttxform.transforms.ttgir.default_layouts import assign_default_layouts, row_indices_encoding

_TENSOR_MEMORY = (ttng.TMEMLoadOp, ttng.TMEMStoreOp, ttng.TMEMAllocOp)
_TMA_LOADS = (ttng.AsyncTMACopyGlobalToLocalOp, ttng.AsyncTMAGatherOp, ttng.AsyncTMAScatterOp)
_LAID_OUT_HERE = (
    *_TENSOR_MEMORY,
    ControlFlowOp,
    ttng.TMARowsOp,
    ttng.CLCTryCancelSyncOp,
    tt.PointerAccessOp,
    tt.DescriptorAccessOp,
    tt.PrintOp,
    ttg.AsyncCopyGlobalToLocalOp,
    ttg.ConvertLayoutOp,
    arith.ConstantOp,
)


def _is_tied_to_warps(op: Operation) -> bool:
    """Whether `op` has tensors whose layouts an earlier pass chose for good, as for a dot in registers."""
    counts = [sum(isinstance(x.type, TensorType) for x in values) for values in (op.operands, op.results)]
    if isinstance(op, (ttg.Fp4ToFpOp, ttg.WarpIdOp, ttng.AsyncCopyMbarrierArriveOp)) or getattr(
        op, "red", None
    ):
        return True
    if not any(counts) or isinstance(op, _LAID_OUT_HERE) or op.has_trait(IsTerminator):
        return False
    return rule_of(op, counts[0], counts[1], 0) is None


def least_warps(partition: Region, warps: int) -> int:
    """Four warps reach all rows of tensor memory, and two issue TMA copies faster than one."""
    ops = nested_ops(partition)
    if any(map(_is_tied_to_warps, ops)):
        return warps
    return max(
        (4 if isinstance(op, _TENSOR_MEMORY) else 2 if isinstance(op, _TMA_LOADS) else 1 for op in ops),
        default=1,
    )


def _erase_layouts(function: tt.FuncOp) -> None:
    for conversion in find_all(function, ttg.ConvertLayoutOp):
        Rewriter(conversion).replace_with(conversion, conversion.src)
    for value in defined_values([function, *nested_ops(function)]):
        if isinstance(value.type, TensorType):
            set_type(value, value.type.with_encoding(None))
    function.update_function_type()


def _fit_hardware(op: Any) -> None:
    if isinstance(op, ttng.TMARowsOp):
        convert_operand(op, 1, row_indices_encoding(threads_of(op)))
    elif isinstance(op, ttng.TMEMLoadOp):
        convert_result(op, 0, default_registers(op.src.type, op))
    elif isinstance(op, (ttng.TMEMStoreOp, ttng.TMEMAllocOp)) and op.src is not None:
        buffer = op.dst if isinstance(op, ttng.TMEMStoreOp) else op.result
        convert_operand(op, op.operands.index(op.src), default_registers(buffer.type, op))


def _replace_ends(region: Region, old: type[Operation], new: Any) -> None:
    for end in find_all(region, old):
        Rewriter(end).replace(end, new())


def lay_out_afresh(op: ttg.WarpSpecializeOp, partition: Region, warps: int) -> None:
    """Treats it as a kernel of that many warps, whose arguments have what is known of the captures."""
    home: Any = enclosing(op, ModuleOp)
    axes = AxisAnalysis(home)
    hints: list[Any] = [
        {
            f"tt.{name}": int_attr(min(getattr(axes[capture], name)[0], LARGEST_HINT))
            for name in ("contiguity", "divisibility", "constancy")
        }
        for capture in op.partitions.operands
    ]
    signature = FunctionType(tuple(types_of(op.partitions.operands)), ())
    function = tt.FuncOp(sym_name="partition", function_type=signature, regions=[Region()])
    function.set_argument_attributes(hints)
    settings = home.attributes | {NUM_WARPS: int_attr(warps)}
    module = ModuleOp(regions=[Region(Block([function]))], attributes=settings)
    module.release = release_of(op)

    partition.move_blocks(function.body)
    _replace_ends(function.body, ttg.WarpReturnOp, lambda: tt.ReturnOp([]))
    _erase_layouts(function)
    assign_default_layouts(module, threads_of(function))
    for inner in nested_ops(function):
        _fit_hardware(inner)
    coalesce_accesses(module)
    optimize_layouts(function)
    apply_patterns(function)
    _replace_ends(function.body, tt.ReturnOp, ttg.WarpReturnOp)
    function.body.move_blocks(partition)
