"""Cluster launch control: a program that has finished takes over one that has not started."""

from dataclasses import dataclass

from xdsl.ir import Block, Region, SSAValue

from ttxform.dialects import scf, tt, ttg, ttng
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import BlockedEncoding, SwizzledSharedEncoding
from ttxform.dialects.history import is_available
from ttxform.dialects.threads import target_of, threads_of
from ttxform.ir.diagnostics import error_at, warn_at
from ttxform.ir.types import TensorType, i1, i64
from ttxform.ir.values import types_of
from ttxform.ir.walk import block_ops, enclosing, find_all
from ttxform.linear import log2
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass


def _request(kernel: tt.FuncOp, rewriter: Rewriter) -> SSAValue:
    """Asks for a program to take over, and returns the buffer of the answer."""
    threads = threads_of(kernel.returns()[0])
    replicated = ((0,),) * log2(threads.ctas)
    held = BlockedEncoding((2,), (threads.lanes,), (threads.warps,), (0,), replicated)
    answer = rewriter.add(ttng.CLCTryCancelSyncOp(type=TensorType(i64, (2,), held)))
    buffer = ttg.MemDescType(i64, (2,), SwizzledSharedEncoding(1, 1, 1, (0,), replicated), mutable=True)
    return rewriter.add(ttg.LocalAllocOp(answer, alignment=16, type=buffer))


def _repeat_body(kernel: tt.FuncOp) -> None:
    *body, end = block_ops(kernel.body.block)
    queries = find_all(kernel, tt.GetProgramIdOp)
    axes = sorted({query.axis for query in queries})
    rewriter = Rewriter(end)
    firsts = [*(rewriter.add(tt.GetProgramIdOp(axis=axis)) for axis in axes), rewriter.constant(i1, 1)]
    test, turn = (Block(arg_types=types_of(firsts)) for _ in range(2))
    test.add_op(scf.ConditionOp(test.args[-1], list(test.args)))
    turn.add_op(next_turn := scf.YieldOp(list(turn.args)))
    rewriter.insert(scf.WhileOp(firsts, type=types_of(firsts), regions=[Region(test), Region(turn)]))

    buffer, ids = _request(kernel, rewriter.before(next_turn)), list(turn.args[:-1])
    for op in body:
        rewriter.move_before(op, next_turn)
    for query in queries:
        rewriter.replace_with(query, ids[axes.index(query.axis)])
    answer = rewriter.add(ttng.CLCLoadResultOp(buffer))
    goes_on = rewriter.add(ttng.CLCIsCanceledOp(answer))
    branch = rewriter.build_if(
        goes_on,
        lambda: [rewriter.add(ttng.CLCGetProgramIdOp(answer, dim=axis)) for axis in axes],
        lambda: ids,
    )
    next_turn.operands = [*branch.results, goes_on]


@dataclass(frozen=True)
class ToCLC(Pass):
    """Puts a kernel's body in a loop that takes over programs which have not started yet."""

    name = "triton-nvidia-gpu-to-clc"

    def run(self, module: ModuleOp) -> None:
        target = target_of(module)
        if (
            target is None
            or target.capability < 100
            or not is_available(ttng.CLCTryCancelSyncOp.name, module)
        ):
            raise error_at(module, "cluster launch control needs cuda:100 or later, and Triton 3.9")
        for query in find_all(module, tt.GetProgramIdOp):
            if (function := enclosing(query, tt.FuncOp)) and not function.is_public:
                return warn_at(query, "no cluster launch control: a called function uses the program id")
        for kernel in find_all(module, tt.FuncOp):
            if not kernel.is_public or kernel.body.first_block is None:
                continue
            if kernel.body.first_block is kernel.body.last_block and not kernel.function_type.outputs:
                _repeat_body(kernel)
            else:
                warn_at(kernel, "no cluster launch control: the kernel returns early, or returns a value")
