"""The kernels to tune, each with its launches and what may be varied about it."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from ttxform.bridge.wheel import require_triton
from ttxform.devices.arguments import types_of
from ttxform.devices.trial import why_not_on_copies
from ttxform.dialects import scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import has_layouts
from ttxform.errors import Source
from ttxform.inputs.recordings import Recorded
from ttxform.interp.arrays import find_kernel
from ttxform.interp.compare import working_precision
from ttxform.interp.launch import Launch, bind
from ttxform.interp.launch_file import read_launch
from ttxform.interp.memory import Memory
from ttxform.ir.types import bit_width, is_int
from ttxform.ir.walk import nested_ops
from ttxform.pipeline.config import Config
from ttxform.pipeline.tuned_file import own_options
from ttxform.pipeline.variants import sees_threads, text_digest
from ttxform.syntax.parse import parse_module
from ttxform.syntax.writer import write_module
from ttxform.targets import Target

TIMED_LAUNCHES = 3
"""The most frequent of a kernel's. They stand for the others."""


@dataclass(frozen=True)
class Subject:
    name: str
    labels: Mapping[Path, str]
    """Of the inputs that hold it, each with its name for the kernel."""
    text: str
    """Its IR, as the installed Triton spells it."""
    digest: str
    config: Config
    options: Mapping[str, Any]
    """Triton's compile options."""
    launches: Sequence[tuple[Path, int]]
    """Their files, and how often each ran."""
    types: Sequence[str]
    precision: int
    constants: Mapping[int, int]
    """The integer arguments that have one value in all launches."""
    may_change_warps: bool
    has_loops: bool
    obstacle: str
    """Why it cannot be tuned, if it cannot."""
    has_layouts: bool = False

    @property
    def count(self) -> int:
        return sum(count for _, count in self.launches)

    @property
    def identity(self) -> tuple[str, str]:
        """Kernels that agree in this share their choice."""
        return self.digest, str(own_options(self.config))

    def key(self) -> str:
        """Stands for all that its measurements depend on, but for the card and the passes."""
        files = b"".join(path.read_bytes() for path, _ in self.launches)
        return hashlib.sha256(repr((self.digest, self.config, self.options)).encode() + files).hexdigest()[
            :16
        ]


def _launch(recorded: Recorded, kernel: tt.FuncOp) -> Launch:
    launch = read_launch(recorded.path)
    bind(launch, kernel, Memory(launch.buffers))
    return launch


def _constants(kernel: tt.FuncOp, launches: Sequence[Launch]) -> dict[int, int]:
    wide = [x.index for x in kernel.args if x.first_use and is_int(x.type) and bit_width(x.type) >= 32]
    arguments: list[Sequence[Any]] = [launch.arguments for launch in launches]
    seen = {index: {each[index] for each in arguments} for index in wide}
    return {index: int(values.pop()) for index, values in seen.items() if len(values) == 1}


def _obstacle(module: ModuleOp, config: Config, recorded: Recorded) -> str:
    if has_layouts(module):
        return "its layouts are already chosen"
    if recorded.target not in (None, str(config.target)):
        return f"it was recorded for {recorded.target}, not for {config.target}"
    if recorded.release not in (None, str(config.release)):
        return f"it was recorded with Triton {recorded.release}, not {config.release}"
    if config.launch_cooperative_grid:
        return "all its programs must be resident"
    return why_not_on_copies(module) or ("" if recorded.runnable else "its launch is marked as not runnable")


def subject_of(
    source: Source, label: Path, launches: Sequence[Recorded], target: Target, options: Mapping[str, Any]
) -> Subject:
    """`options` win over those of the launches."""
    module, release = parse_module(source), require_triton("tuning")
    module.release, kernel = release, find_kernel(module)
    launches = [each for each in launches if each.runnable] or launches
    options = {"enable_fp_fusion": True, **launches[0].options, **options}
    known = {field.name for field in fields(Config)} - {"target", "release", "optimize"}
    config = Config(target, release=release, **{name: x for name, x in options.items() if name in known})
    return Subject(
        kernel.sym_name,
        {label: kernel.sym_name},
        write_module(module),
        text_digest(module, release),
        config,
        options | own_options(config),
        [(each.path, each.times) for each in launches],
        types_of(kernel),
        working_precision(module),
        _constants(kernel, [_launch(each, kernel) for each in launches]),
        target.is_nvidia and not sees_threads(module),
        any(isinstance(op, scf.LoopOp) for op in nested_ops(module)),
        _obstacle(module, config, launches[0]),
        has_layouts(module),
    )


def merged(subjects: Iterable[Subject]) -> list[Subject]:
    """One for each identity: Inductor gives equal kernels several names."""
    found: dict[tuple[str, str], Subject] = {}
    for subject in subjects:
        first = found.get(subject.identity, subject)
        labels = {**first.labels, **subject.labels}
        if first is subject or first.obstacle or subject.obstacle:
            found[subject.identity] = replace(subject if first.obstacle else first, labels=labels)
        else:
            launches = sorted([*first.launches, *subject.launches], key=lambda pair: -pair[1])
            constants = dict(first.constants.items() & subject.constants.items())
            found[subject.identity] = replace(first, labels=labels, launches=launches, constants=constants)
    return list(found.values())
