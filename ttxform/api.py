"""The functions of the public API. `ttxform/__init__.py` names all of it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xdsl.passes import ModulePass

from ttxform.bridge.delegate import TritonDelegate
from ttxform.bridge.wheel import installed_release, prefer_installed_release, require_triton
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import has_layouts, target_of
from ttxform.ecosystem.twins import guard_twins
from ttxform.errors import Source, TtxformError
from ttxform.pipeline.build import Build
from ttxform.pipeline.catalog import runs_in_triton
from ttxform.pipeline.config import Config
from ttxform.pipeline.plan import Plan
from ttxform.pipeline.steps import Step, parse_flag, parse_pipeline, step
from ttxform.pipeline.user_passes import register
from ttxform.releases import Release
from ttxform.syntax.parse import load_source, parse_module
from ttxform.syntax.writer import write_module
from ttxform.targets import parse_target

if TYPE_CHECKING:
    from ttxform.interp import Finding
    from ttxform.jit.installation import Installation

IR = ModuleOp | str | os.PathLike[str]
PassLike = str | ModulePass | type[ModulePass]


def parse(ir: str | os.PathLike[str], *, allow_unregistered: bool = False) -> ModuleOp:
    """Reads and verifies IR: a string is the text itself, and a `Path` names a file."""
    source = Source("<string>", ir.removeprefix("\ufeff")) if isinstance(ir, str) else load_source(Path(ir))
    guard_twins()
    return parse_module(source, allow_unregistered=allow_unregistered)


def to_text(
    module: ModuleOp, *, generic: bool = False, locations: bool | None = None, release: str | None = None
) -> str:
    """The module as Triton writes it. Locations and release are the input's unless given."""
    return write_module(
        module, generic=generic, locations=locations, release=Release.parse(release) if release else None
    )


def _steps(passes: PassLike | Iterable[PassLike]) -> list[Step]:
    steps: list[Step] = []
    for given in [passes] if isinstance(passes, (str, type, ModulePass)) else passes:
        if isinstance(given, str):
            steps += [parse_flag(given)] if given.startswith("-") else parse_pipeline(given)
        elif isinstance(given, type):
            steps.append(Step(register(given)))
        else:
            options = {field.name: getattr(given, field.name) for field in fields(given)}
            steps.append(step(register(type(given)), **options)._replace(built=given))
    return steps


def _config(module: ModuleOp, target: str | None, **options: Any) -> Config:
    own = target_of(module) if has_layouts(module) else None
    if (chosen := parse_target(target) if target else own) is None:
        raise TtxformError("this needs a target, such as 'cuda:90' or 'hip:gfx942'")
    if own not in (None, chosen):
        raise TtxformError(f"the module has layouts for {own}, not for {chosen}")
    return Config(chosen, release=installed_release() or module.release, **options)


def _run(module: ModuleOp, plan: Plan, target: str = "cuda:90", strict: bool = False, **options: Any) -> None:
    def config() -> Config:
        return Config(parse_target(target), release=installed_release() or module.release, **options)

    steps = plan.steps(config, plan.load())
    if any(map(runs_in_triton, steps)):
        prefer_installed_release(module)
    Build(steps, TritonDelegate(), strict=strict).run(module)


def run_passes(module: ModuleOp, passes: PassLike | Iterable[PassLike]) -> None:
    """Runs passes in place: flags, pipeline text such as "canonicalize,cse", pass classes or instances."""
    _run(module, Plan(_steps(passes)))


def run_pipeline(
    module: ModuleOp,
    target: str,
    *,
    to: str = "ttgir",
    num_warps: int = 4,
    num_stages: int | None = None,
    num_ctas: int = 1,
    optimize: bool = False,
    passes: PassLike | Iterable[PassLike] = (),
    disable: str | Iterable[str] = (),
    launch_cooperative_grid: bool = False,
    strict: bool = False,
) -> None:
    """Takes the module to final "ttir" or "ttgir". `passes` run in their places, or last.

    An optional pass that crashes is skipped with a warning, unless `strict`.
    """
    plan = Plan([to, *_steps(passes)], disabled=_listed(disable))
    _run(
        module,
        plan,
        target,
        strict,
        num_warps=num_warps,
        num_stages=num_stages,
        num_ctas=num_ctas,
        optimize=optimize,
        launch_cooperative_grid=launch_cooperative_grid,
    )


def _copy(ir: IR) -> ModuleOp:
    return ir.clone() if isinstance(ir, ModuleOp) else parse(ir, allow_unregistered=True)


def explain(ir: IR, target: str | None = None, **options: Any) -> dict[str, Any]:
    """What is slow or unsafe, as `ttxform explain --json` gives it. `options` are the pipeline's."""
    from ttxform.explainer.document import Listing, document_of
    from ttxform.explainer.report import explain_through_pipeline, explain_ttgir
    from ttxform.explainer.sources import Sources

    module = _copy(ir)
    if has_layouts(module):
        report = explain_ttgir(module, _config(module, target).target if target else None)
    else:
        config = _config(module, target, **options)
        report = explain_through_pipeline(
            module, config, lambda c: Plan(["ttgir"]).steps(lambda: c, []), True
        )
    name = report.input.name if report.input else "<module>"
    return document_of(report, name, Sources(report.input), Listing(report))


def check(
    before: IR, after: IR, *, launch: str | os.PathLike[str] | None = None, function: str | None = None
) -> Finding:
    """Interprets both, as `ttxform check` does. The result has a `verdict` and a `reason`."""
    from ttxform.interp import Baseline
    from ttxform.interp.launch_file import read_launch
    from ttxform.pipeline.reference import TritonBuild

    old = _copy(before)
    triton = None if has_layouts(old) else TritonBuild(TritonDelegate(save_reproducers=False))
    return Baseline(old, read_launch(Path(launch)) if launch else None, function).compare(
        _copy(after), triton
    )


def compile(ir: IR, target: str | None = None, **options: Any) -> dict[str, bytes]:
    """The files that `ttxform compile` writes, by name. `options` are the pipeline's."""
    from ttxform.bridge.lowering import lower

    module = _copy(ir)
    module.release = require_triton("compiling")
    config = _config(module, target, **options)
    if not has_layouts(module):
        Build(Plan(["ttgir"]).steps(lambda: config, []), TritonDelegate()).run(module)
    return lower(module, config.target, {"num_stages": config.stages})


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, (str, os.PathLike)) else list(given)


def install(
    *,
    optimize: bool = False,
    passes: PassLike | Iterable[PassLike] = (),
    load: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] = (),
    disable: str | Iterable[str] = (),
    keep_triton: bool = False,
    kernels: str | Iterable[str] = (),
    dump_dir: str | os.PathLike[str] | None = None,
    strict: bool = False,
    schedule_hint: str | None = None,
    force_buffer_ops: bool = False,
) -> Installation:
    """Makes Triton compile through ttxform, in this process and those that it starts.

    The result is a context manager, and has `uninstall()`. See docs/in-triton.md for the options.
    """
    from ttxform.jit.installation import Installation
    from ttxform.jit.settings import AMD_SETTINGS, Settings

    given = [passes] if isinstance(passes, (str, type, ModulePass)) else list(passes)
    steps = _steps(given)
    settings = Settings(
        optimize=optimize,
        passes=[str(step) for step in steps],
        load=[str(Path(file).resolve()) for file in _listed(load)],
        disable=_listed(disable),
        keep_triton=keep_triton,
        kernels=_listed(kernels),
        strict=strict,
        amd={name: value for name, value in zip(AMD_SETTINGS, (schedule_hint, force_buffer_ops)) if value},
        dump_dir=None if dump_dir is None else str(Path(dump_dir).resolve()),
    )
    return Installation(settings, steps, portable=all(isinstance(item, str) for item in given))
