"""What `xdsl-opt` gains from ttxform, through the entry point `xdsl.universe`.

A name that xDSL has too would break `xdsl-opt` for everything, so such dialects are left out, and
general passes get the prefix `ttxform-`.
"""

from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from xdsl.context import Context
from xdsl.passes import ModulePass
from xdsl.universe import Universe
from xdsl.utils.frontend import Frontend
from xdsl.utils.target import Target

from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.registry import DIALECT_MODULES, XDSL_HAS_TOO, load_dialect
from ttxform.errors import Source
from ttxform.pipeline.catalog import pass_class
from ttxform.pipeline.table import NATIVE_PASSES


def _as_ours(module: Any, work: Any) -> Any:
    """Calls `work` on the module, verified. What xDSL's `mlir` frontend read is converted first."""
    from ttxform.ecosystem.twins import adopt_module
    from ttxform.syntax.verify import verify

    ours = module
    if not isinstance(module, ModuleOp):
        body = module.detach_region(0)
        ours = ModuleOp.create(regions=[body], properties=module.properties, attributes=module.attributes)
    try:
        adopt_module(ours)
        verify(ours)
        return work(ours)
    finally:
        if ours is not module:
            module.add_region(ours.detach_region(0))
            module.attributes = ours.attributes


def _pass(flag: str, name: str) -> type[ModulePass]:
    kind: Any = pass_class(flag)

    def apply(self: Any, ctx: Context, op: Any) -> None:
        _as_ours(op, self.run)

    return type(kind.__name__, (kind,), {"name": name, "apply": apply, "__module__": kind.__module__})


@dataclass(frozen=True)
class TritonFrontend(Frontend):
    """Reads IR as Triton writes it, with our `arith` and `scf`."""

    name = "triton"

    def parse(self, ctx: Context, input: IO[bytes], input_name: str) -> ModuleOp:
        from ttxform.ecosystem.twins import guard_twins
        from ttxform.syntax.parse import parse_module

        guard_twins()
        source = Source(input_name, input.read().decode("utf-8-sig").replace("\r\n", "\n"))
        return parse_module(source, allow_unregistered=ctx.allow_unregistered)


@dataclass(frozen=True)
class TritonTarget(Target):
    """Writes IR as Triton does."""

    name = "triton"

    def emit(self, ctx: Context, module: Any, output: IO[str]) -> None:
        from ttxform.syntax.writer import write_module

        output.write(_as_ours(module, write_module))


def _frontend(name: str) -> type[Frontend]:
    return type("TritonFrontend", (TritonFrontend,), {"name": name})


_PASS_NAMES = {
    flag: flag if "triton" in flag or "ttx-" in flag else f"ttxform-{flag}" for flag in NATIVE_PASSES
}

UNIVERSE = Universe(
    all_dialects={name: partial(load_dialect, name) for name in DIALECT_MODULES if name not in XDSL_HAS_TOO},
    all_passes={name: partial(_pass, flag, name) for flag, name in _PASS_NAMES.items()},
    # xdsl-opt picks a frontend by the file's suffix.
    all_frontends={name: partial(_frontend, name) for name in ("triton", "ttir", "ttgir")},
    all_targets={"triton": lambda: TritonTarget},
)
