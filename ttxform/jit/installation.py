"""Puts ttxform into this process's Triton, and takes it out again."""

import threading
from collections.abc import Sequence
from contextlib import ExitStack
from types import TracebackType
from typing import Any, Self

from ttxform.bridge.wheel import require_triton
from ttxform.jit.children import reach_children
from ttxform.jit.recipe import Recipe
from ttxform.jit.settings import Settings
from ttxform.pipeline.steps import Step
from ttxform.targets import parse_target

# The last one is in force. The others come back as it is uninstalled.
_stack: list["Installation"] = []
_stack_lock = threading.RLock()
# Undoes what the one in force did to the environment and to Inductor.
_undo = ExitStack()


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
        require_triton("running inside a compile")
        self._portable, self._inherited = portable, inherited
        # Importing Triton may bring an inherited installation in, which must lie beneath this one.
        from ttxform.jit.stages import Stages

        if _stack:
            settings = settings.watched_as(_stack[0]._stages.recipe.settings)
        self._stages = Stages(Recipe(settings, steps))
        self._watching: Any = None
        self.kernels = self._stages.reporter.kernels
        """The name and outcome of each kernel seen in this process: handled, skipped or fell back."""
        with _stack_lock:
            _stack.append(self)
            _switch()

    def _watch_launches(self) -> None:
        from ttxform.bridge.cpu_launches import launch_on_the_cpu
        from ttxform.bridge.launches import set_watcher
        from ttxform.jit.watching import Watching

        self._watching = self._watching or Watching(self._stages)
        set_watcher(self._watching)
        _undo.callback(set_watcher, None)
        if target := self._stages.recipe.settings.no_gpu:
            launch_on_the_cpu(_undo, parse_target(target))

    def uninstall(self) -> None:
        """Compiles that are under way finish as they began."""
        with _stack_lock:
            if self in _stack:
                in_force = _stack[-1] is self
                _stack.remove(self)
                if in_force:
                    _switch()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.uninstall()


def _switch() -> None:
    from ttxform.bridge.hook import set_hook

    last = _stack[-1] if _stack else None
    set_hook(last._stages if last else None)
    _undo.close()
    if last and last._stages.recipe.settings.watches_launches:
        last._watch_launches()
    if last and not last._inherited:
        reach_children(_undo, last._stages.recipe.settings, last._stages.outer_key, last._portable)
