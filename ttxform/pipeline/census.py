"""Tests of what a module holds, which tell whether one of Triton's passes has work to do.

Most kernels need none of the passes that are not native, and so no hand-over at all.
"""

from collections.abc import Callable
from functools import cached_property

from xdsl.ir import Operation

from ttxform.analysis.pipelining import invites_pipelining
from ttxform.dialects import scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import nested_ops

_PIPELINER_MARKS = {"tt.num_stages", "tt.latency", "tt.self_latency", "loop.stage", "tt.warp_specialize"}


class Census:
    def __init__(self, module: ModuleOp) -> None:
        self.module = module
        self.ops = nested_ops(module)
        self.names = {op.name for op in self.ops}

    @cached_property
    def marks(self) -> set[str]:
        return {name for op in self.ops for name in op.attributes}

    @cached_property
    def in_loops(self) -> dict[str, Operation]:
        """One op of each name that stands in a loop."""
        return {op.name: op for loop in self.ops if isinstance(loop, scf.LoopOp) for op in nested_ops(loop)}


Need = Callable[[Census], bool]


def holds(*prefixes: str) -> Need:
    return lambda census: any(name.startswith(prefixes) for name in census.names)


def in_a_loop(prefix: str) -> Need:
    return lambda census: any(name.startswith(prefix) for name in census.in_loops)


def marked(*attributes: str) -> Need:
    return lambda census: not census.marks.isdisjoint(attributes)


def anything(census: Census) -> bool:
    return True


def several_branches(census: Census) -> bool:
    return sum(isinstance(op, scf.IfOp) for op in census.ops) > 1


def pipelined_loop(census: Census) -> bool:
    return bool(census.marks & _PIPELINER_MARKS) or any(map(invites_pipelining, census.in_loops.values()))


def descriptors(census: Census) -> bool:
    taken = (given for op in census.ops if isinstance(op, tt.FuncOp) for given in op.function_type.inputs)
    used = holds("tt.descriptor_", "tt.make_tensor_descriptor")
    return used(census) or any(isinstance(given, tt.TensorDescType) for given in taken)
