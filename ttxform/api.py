"""The functions of the public API. `ttxform/__init__.py` names all of it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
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
from ttxform.pipeline.build import Build, origin_of
from ttxform.pipeline.catalog import depends_on_release
from ttxform.pipeline.config import Config
from ttxform.pipeline.plan import Plan
from ttxform.pipeline.steps import Step, parse_flag, parse_pipeline, step
from ttxform.pipeline.user_passes import register
from ttxform.releases import Release
from ttxform.syntax.parse import load_source, parse_module
from ttxform.syntax.writer import write_module
from ttxform.targets import parse_target

if TYPE_CHECKING:
    from ttxform.bridge.front_end import Specialized
    from ttxform.cost.workload import Workload
    from ttxform.interp import Finding
    from ttxform.jit.installation import Installation

IR = ModuleOp | str | os.PathLike[str]
Kernel = Any
"""A `@triton.jit` or `@gluon.jit` function, with any autotuners and heuristics around it."""
PassLike = str | ModulePass | type[ModulePass]


def _is_kernel(given: object) -> bool:
    return not isinstance(given, (ModuleOp, str, os.PathLike))


def _read_kernel(
    kernel: Kernel, arguments: Sequence[Any], target: str | None, named: dict[str, Any]
) -> tuple[ModuleOp, Specialized]:
    require_triton("reading a Python kernel")
    from ttxform.bridge.front_end import decorators_of, front_end_ir, specialize

    if not decorators_of(kernel):
        raise TtxformError(f"expected IR or a @triton.jit function, not a {type(kernel).__name__}")
    gpu = parse_target(target or "cuda:90")
    found = specialize(kernel, arguments, named, gpu)
    guard_twins()
    module = parse_module(Source(f"<{found.function.__name__}>", front_end_ir(found, gpu)))
    prefer_installed_release(module)
    return module, found


def parse(
    ir: str | os.PathLike[str] | Kernel,
    *arguments: Any,
    allow_unregistered: bool = False,
    target: str | None = None,
    **named: Any,
) -> ModuleOp:
    """Reads and verifies IR: a string is the text itself, and a `Path` names a file.

    A kernel is followed by example arguments, as in a launch, and gives its front-end IR for `target`.
    """
    if _is_kernel(ir):
        return _read_kernel(ir, arguments, target, named)[0]
    if arguments or named or target:
        raise TypeError("arguments and a target are for a @triton.jit function, not for IR")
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
        from ttxform.pipeline.gluon import takes_gluon_pipeline

        release = installed_release() or module.release
        return Config(
            parse_target(target), release=release, gluon=takes_gluon_pipeline(module, target), **options
        )

    steps = plan.steps(config, plan.load())
    if depends_on_release(steps, module):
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
    any_warps: bool = False,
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
        any_warps=any_warps,
        launch_cooperative_grid=launch_cooperative_grid,
    )


def _copy(ir: IR) -> ModuleOp:
    return ir.clone() if isinstance(ir, ModuleOp) else parse(ir, allow_unregistered=True)


def _subject(
    ir: IR | Kernel, arguments: Sequence[Any], target: str | None, options: dict[str, Any]
) -> tuple[ModuleOp, str | None, dict[str, Any], Workload]:
    """A fresh module, its target, the options and its work, from `IR, target` or `kernel, *arguments`."""
    from ttxform.cost.workload import Workload

    if not _is_kernel(ir):
        if len(arguments) + (target is not None) > 1:
            raise TypeError("IR is followed by one target; arguments are for a @triton.jit function")
        from ttxform.bridge.lowering import finish_gluon

        finish_gluon(module := _copy(ir))
        return module, arguments[0] if arguments else target, options, Workload()
    from ttxform.devices.arguments import flatten

    grid = options.pop("grid", None)
    ours = {name: options.pop(name) for name in ("optimize", "any_warps") if name in options}
    module, found = _read_kernel(ir, arguments, target, options)
    known = {field.name for field in fields(Config)}
    values = (each.value for each in flatten(found.signature, list(found.arguments.values())))
    workload = Workload(grid and _grid(grid, found), {n: x for n, x in enumerate(values) if type(x) is int})
    return module, target, ours | {name: x for name, x in found.options.items() if name in known}, workload


def _grid(given: Any, kernel: Specialized) -> tuple[int, ...]:
    from ttxform.interp.launch_file import padded_grid

    return padded_grid(given(kernel.arguments) if callable(given) else given)


def explain(ir: IR | Kernel, *arguments: Any, target: str | None = None, **options: Any) -> dict[str, Any]:
    """What is slow or unsafe, as `ttxform explain --json` gives it.

    Call it as `explain(ir, target)` or `explain(kernel, *arguments, target=target)`. `options` are the
    pipeline's, a kernel's named arguments, and its `grid`.
    """
    from ttxform.explainer.document import Listing, document_of
    from ttxform.explainer.report import explain_through_pipeline, explain_ttgir
    from ttxform.explainer.sources import Sources

    module, target, options, workload = _subject(ir, arguments, target, options)
    if has_layouts(module):
        report = explain_ttgir(module, _config(module, target).target if target else None, workload)
    else:
        config = _config(module, target, **options)
        report = explain_through_pipeline(
            module, config, lambda c: Plan(["ttgir"]).steps(lambda: c, []), True, workload
        )
    name = report.input.name if report.input else "<module>"
    return document_of(report, name, Sources(report.input), Listing(report))


def run_kernel(
    module: ModuleOp | str | Kernel,
    *arguments: Any,
    grid: Any = (1,),
    function: str | None = None,
    **named: Any,
) -> list[Any]:
    """Runs every program of the grid. Arrays are changed in place; returns what the last program returned.

    A `@triton.jit` function takes the arguments and the grid of a launch, on arrays or CPU tensors.
    """
    from ttxform.interp import arrays

    if not _is_kernel(module):
        return arrays.run_kernel(module, *arguments, grid=grid, function=function, **named)
    from ttxform.devices.arguments import call_of, flatten
    from ttxform.devices.device import Loaded
    from ttxform.devices.interpreter import Interpreter

    device = Interpreter(parse_target(target := named.pop("target", "cuda:90")))
    module, found = _read_kernel(module, arguments, target, named)
    parameters = list(flatten(found.signature, list(found.arguments.values())))
    device.bind(Loaded(arrays.find_kernel(module)), call_of(parameters, _grid(grid, found), device))()
    return []


def check(
    before: IR | Kernel,
    after: IR | Kernel,
    *arguments: Any,
    launch: str | os.PathLike[str] | None = None,
    function: str | None = None,
    **named: Any,
) -> Finding:
    """Interprets both, as `ttxform check` does. The result has a `verdict` and a `reason`.

    Kernels take `arguments` and `named` as `parse` does.
    """
    from ttxform.interp import Baseline
    from ttxform.interp.launch import name_like
    from ttxform.interp.launch_file import read_launch
    from ttxform.pipeline.reference import TritonBuild

    if (arguments or named) and not (_is_kernel(before) or _is_kernel(after)):
        raise TypeError("arguments are for a @triton.jit function, not for IR")
    old, new = (parse(ir, *arguments, **named) if _is_kernel(ir) else _copy(ir) for ir in (before, after))
    if _is_kernel(after):
        name_like(new, old)
    triton = None if has_layouts(old) else TritonBuild(TritonDelegate(save_reproducers=False))
    return Baseline(old, read_launch(Path(launch)) if launch else None, function).compare(new, triton)


def compile(ir: IR | Kernel, *arguments: Any, target: str | None = None, **options: Any) -> dict[str, bytes]:
    """The files that `ttxform compile` writes, by name. It is called as `explain` is."""
    from ttxform.bridge.lowering import build_and_lower

    module, target, options, _ = _subject(ir, arguments, target, options)
    module.release = require_triton("compiling")
    config = _config(module, target, **options)
    build = Build([] if has_layouts(module) else Plan(["ttgir"]).steps(lambda: config, []), TritonDelegate())
    return build_and_lower(module, build, origin_of(module), config.target, {"num_stages": config.stages})[0]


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
    choices: str | os.PathLike[str] | None = None,
    verify: bool = False,
) -> Installation:
    """Makes Triton compile through ttxform, in this process and those that it starts.

    The result is a context manager, and has `uninstall()`. See docs/in-triton.md for the options.
    """
    from ttxform.devices.cards import installed_cards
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
        choices=None if choices is None else os.path.abspath(choices),
        cards=[] if choices is None else installed_cards(),
        verify=verify,
    )
    return Installation(settings, steps, portable=all(isinstance(item, str) for item in given))
