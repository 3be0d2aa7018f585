"""Puts ttxform into this process's Triton, and takes it out again."""

from collections.abc import Sequence
from contextlib import ExitStack
from types import TracebackType
from typing import Any, Self

from ttxform.jit.children import reach_children
from ttxform.jit.recipe import Recipe
from ttxform.jit.report import Outcome, report_kernel
from ttxform.jit.settings import Settings
from ttxform.pipeline.steps import Step

# The last one is in force. The others come back as it is uninstalled.
_stack: list["Installation"] = []


class Installation:
    """In force until `uninstall` is called or its `with` block ends."""

    def __init__(
        self,
        settings: Settings,
        steps: Sequence[Step] | None = None,
        portable: bool = True,
        inherited: bool = False,
    ) -> None:
        """An `inherited` one was set up by the parent process, whose environment is already right."""
        self.kernels: list[tuple[str, str]] = []
        """The name and outcome of each kernel seen in this process: handled, skipped or fell back."""
        self._recipe = Recipe(settings, steps)
        self._portable, self._inherited = portable, inherited
        self._undo = ExitStack()
        # Importing Triton may bring an inherited installation in, which must lie beneath this one.
        from ttxform.jit.stages import Stages

        self._stages = Stages(self._recipe)
        if _stack:
            _stack[-1]._undo.close()
        _stack.append(self)
        self._activate()

    def _activate(self) -> None:
        from ttxform.bridge.backends import wrap_backends

        self._undo.enter_context(wrap_backends(self._stages.wrappers(), self._on_kernel))
        if not self._inherited:
            reach_children(self._undo, self._recipe.settings, self._recipe.key, self._portable)

    def _on_kernel(self, kernel: Any) -> None:
        compiled_here = kernel.hash in self._stages.compiled_here
        self._stages.compiled_here.discard(kernel.hash)
        self.kernels.append((kernel.name, str(getattr(kernel.metadata, "ttxform", Outcome.SKIPPED))))
        report_kernel(kernel, self._recipe.settings, compiled_here)

    def uninstall(self) -> None:
        if self not in _stack:
            return
        in_force = _stack[-1] is self
        _stack.remove(self)
        self._undo.close()
        if in_force and _stack:
            _stack[-1]._activate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.uninstall()
