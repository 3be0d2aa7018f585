"""--gluon-resolve-auto-encodings"""

from dataclasses import dataclass

from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import AutoEncoding
from ttxform.dialects.gluon import SetAutoLayoutOp
from ttxform.ir.walk import find_all
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass
from ttxform.transforms.gluon.inference import Seeds, resolve


@dataclass(frozen=True)
class ResolveAutoEncodings(Pass):
    """Infers each automatic layout of a Gluon kernel from those that `set_auto_layout` names."""

    name = "gluon-resolve-auto-encodings"

    def run(self, module: ModuleOp) -> None:
        settings = find_all(module, SetAutoLayoutOp)
        seeds: Seeds = [(op.src, op.result.type.encoding) for op in settings]  # pyright: ignore[reportAssignmentType]
        resolve(module, AutoEncoding, seeds, "name it with `set_auto_layout`")
        for op in settings:
            Rewriter(op).replace_with(op, op.src)
