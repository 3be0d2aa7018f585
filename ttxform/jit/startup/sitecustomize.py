"""Run by every Python that `ttxform exec` or `ttxform.install` starts, from PYTHONPATH.

It waits for Triton to be imported, so other programs pay nothing, then runs the
`sitecustomize` that it hides.
"""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any


def _install() -> None:
    if not (text := os.environ.get("TTXFORM_SETTINGS")):
        return
    try:
        from ttxform.jit.installation import Installation
        from ttxform.jit.settings import Settings

        Installation(Settings.from_json(text), inherited=True)
    except Exception as failure:
        if '"strict": true' in text:
            raise
        print(
            f"warning: ttxform cannot run in {sys.executable}; Triton compiles alone: {failure}",
            file=sys.stderr,
        )


class _AfterTriton:
    """A finder that finds nothing of its own, but adds a last step to Triton's import."""

    searching = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != "triton" or self.searching:
            return None
        self.searching = True
        try:
            spec = find_spec(name)
        finally:
            self.searching = False
        loader: Any = spec and spec.loader
        if loader is not None:
            run_module = loader.exec_module

            def run_and_install(module: ModuleType) -> None:
                run_module(module)
                _install()

            loader.exec_module = run_and_install
        return spec


def _run_hidden_sitecustomize() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    spec = PathFinder.find_spec(
        "sitecustomize", [entry for entry in sys.path if os.path.abspath(entry) != here]
    )
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


if __name__ == "sitecustomize":
    sys.meta_path.insert(0, _AfterTriton())
    _run_hidden_sitecustomize()
