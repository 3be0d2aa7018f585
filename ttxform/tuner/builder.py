"""Compiles variants. Several of these work side by side, each in a process of its own."""

import warnings
from typing import Any, NamedTuple

from ttxform.bridge.builds import Binary, build_text
from ttxform.bridge.delegate import TritonDelegate
from ttxform.bridge.process import TritonFailure, call_triton
from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import Source, TtxformError
from ttxform.pipeline.build import Build, Origin
from ttxform.pipeline.plan import Plan
from ttxform.pipeline.variants import Variant
from ttxform.syntax.parse import parse_module
from ttxform.syntax.writer import write_module
from ttxform.tuner.subjects import Subject


class Offer(NamedTuple):
    """A legal candidate that a pass stated."""

    rewrite: str
    number: int
    """Among all candidates of that rewrite, from 1."""
    taken: bool
    parameters: dict[str, int]
    allowed: dict[str, list[int]]


class Builder:
    def __init__(self, plan: Plan) -> None:
        warnings.simplefilter("ignore")
        self._plan, self._added = plan, plan.added_to_stages(plan.load())
        # Starts Triton now, so that no kernel's budget pays for that.
        call_triton("run_passes", "module {}", [])

    def transform(self, subject: Subject, variant: Variant) -> tuple[str, str, list[Offer]]:
        """The final TTGIR, with and without locations, by the steps that a live compile takes."""

        def read() -> ModuleOp:
            module = parse_module(Source(f"<{subject.name}>", subject.text))
            module.release = subject.config.release
            return module

        stages = self._plan.stages(variant.config(subject.config), self._added)
        module, steps = read(), [step for steps in stages.values() for step in steps]
        module.choices = variant.choices()
        Build(steps, TritonDelegate(save_reproducers=False)).run(module, Origin(read))
        offers, numbers = list[Offer](), dict[str, int]()
        for each in module.choices.candidates.values():
            numbers[each.rewrite] = number = numbers.get(each.rewrite, 0) + 1
            allowed = {name: list(values) for name, values in each.allowed.items()}
            offers += (
                [] if each.illegal else [Offer(each.rewrite, number, bool(each), each.parameters, allowed)]
            )
        return write_module(module), write_module(module, locations=False), offers

    def lower(self, subject: Subject, text: str, first: str) -> Binary:
        try:
            binary: dict[str, Any] = build_text(text, first, subject.config.target, subject.options)
        except TritonFailure as failure:
            raise TtxformError(f"Triton cannot compile it: {failure}") from None
        if binary["shared"] > subject.config.target.shared_memory_bytes:
            raise TtxformError(f"it needs {binary['shared']:,} bytes of shared memory")
        return {
            name: value for name, value in binary.items() if name not in ("ttir", "llir", "ptx", "amdgcn")
        }
