"""Finds the IR that a command's arguments name."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ttxform.errors import Source, TtxformError
from ttxform.inputs.logs import pick_dump, single_module
from ttxform.inputs.recordings import (
    FIRST_LAUNCH,
    Recorded,
    is_unfinished,
    read_recorded,
    recorded_beside,
    recorded_in,
)
from ttxform.syntax.parse import load_json, load_source, read_source, require_text

if TYPE_CHECKING:
    from ttxform.inputs.python_file import FrontEnd

# From the earliest stage to the last.
STAGE_SUFFIXES = (".source", ".glir", ".ttir", ".ttgir")
_NUMERIC_OPTIONS = ("num_warps", "num_stages", "num_ctas", "maxnreg", "matrix_instr_nonkdim", "kpack")
_PYTHON = re.compile(r"(.+\.py)(?:::?(\w*))?", re.DOTALL)


@dataclass
class PythonKernel:
    """A kernel in a Python file, which is run when its IR is first asked for."""

    file: str
    name: str
    signature: str | None
    flags: Mapping[str, Any]
    """The command's. The front end depends on the target, and Gluon's on the warps too.

    A Gluon kernel comes as final TTGIR, unless the command says that it `runs_passes` of its own.
    """

    @cached_property
    def front_end(self) -> "FrontEnd":
        from ttxform.bridge.wheel import require_triton
        from ttxform.targets import parse_target

        require_triton("reading a Python kernel")
        from ttxform.inputs.python_file import read_kernel

        options = {
            name: self.flags[name] for name in _NUMERIC_OPTIONS[:3] if self.flags.get(name) is not None
        }
        target = parse_target(self.flags.get("target") or "cuda:90")
        return read_kernel(
            self.file, self.name, self.signature, target, not self.flags.get("runs_passes"), **options
        )


class Input(NamedTuple):
    """An IR file, "-", a log's dump as `LOG@12` or `LOG@PASS`, `FILE.py:KERNEL`, or a recorded launch."""

    name: str
    label: Path
    """Its path below the folder in which it was found; it keeps the outputs of many inputs apart."""
    python: PythonKernel | None = None

    @property
    def recorded(self) -> Recorded | None:
        """The launch that it names; or its most frequent one, if it is IR in a recording."""
        if self.name.endswith(STAGE_SUFFIXES):
            return recorded_beside(Path(self.name))
        if not self.name.endswith(".json"):
            return None
        if (found := read_recorded(Path(self.name))).ir is None:
            raise TtxformError(
                f"{self.name} names no 'ir': give the kernel's file, and this one with --launch"
            )
        return found

    def launch(self, given: str | None) -> str | None:
        """The file of the launch to work on, which is the recorded one unless another is `given`."""
        recorded = None if given else self.recorded
        return str(recorded.path) if recorded and recorded.runnable else given

    @property
    def file(self) -> str:
        if self.python:
            return self.python.file
        if self.name.endswith(".json") and (recorded := self.recorded):
            return str(recorded.ir)
        log, at, _ = self.name.rpartition("@")
        return log if at and not os.path.exists(self.name) and os.path.isfile(log) else self.name

    @property
    def is_from_front_end(self) -> bool:
        return bool(self.python) or self.name.endswith((".source", ".glir"))

    def load(self) -> Source:
        if self.python:
            return Source(f"<{self.name}>", self.python.front_end.text)
        if self.name.endswith(".json"):
            return load_source(self.file)
        log, choice = read_source(self.file), self.name[len(self.file) + 1 :]
        return require_text(single_module(log) if self.file == self.name else pick_dump(log, choice))

    def settings(self) -> dict[str, Any]:
        """The target and options in the metadata that Triton keeps beside the IR, by the flags' names."""
        if self.python:
            return {name: x for name, x in self.python.front_end.options.items() if name in _NUMERIC_OPTIONS}
        if recorded := self.recorded:
            return recorded.options | ({"target": recorded.target} if recorded.target else {})
        if (
            not self.name.endswith(STAGE_SUFFIXES)
            or not (path := Path(self.name).with_suffix(".json")).is_file()
        ):
            return {}
        match metadata := load_json(path):
            case {"target": {"backend": vendor, "arch": arch}}:
                options = {
                    name: metadata[name] for name in _NUMERIC_OPTIONS if type(metadata.get(name)) is int
                }
                return options | {"target": f"{vendor}:{arch}"}
        return {}


def _in_folder(folder: Path, stage: str) -> list[Path]:
    kernels: dict[Path, list[Path]] = {}
    listed = [path for path in folder.rglob("*") if not is_unfinished(path)]
    found = [path for path in listed if path.suffix in (*STAGE_SUFFIXES, ".mlir") and path.is_file()]
    # A recorded kernel whose IR is lost must fail, rather than be passed over.
    bare = {path.parent for path in listed if path.name == FIRST_LAUNCH} - {path.parent for path in found}
    lost = (each.ir for each in map(recorded_in, bare) if each and each.ir)
    found += [path for path in lost if path.suffix in STAGE_SUFFIXES]
    for path in sorted(found):
        kernels.setdefault(path if path.suffix == ".mlir" else path.with_suffix(""), []).append(path)
    chosen: list[Path] = []
    for paths in kernels.values():
        paths.sort(key=lambda path: (*STAGE_SUFFIXES, ".mlir").index(path.suffix))
        named = {"all": paths, "earliest": paths[:1], "last": paths[-1:]}
        chosen += named[stage] if stage in named else [path for path in paths if path.suffix == f".{stage}"]
    return chosen


def _python_kernels(arguments: Sequence[str], flags: Mapping[str, Any]) -> list[PythonKernel | None]:
    """For each argument, the kernel that it names. They share one signature, or have one each."""
    found = [None if os.path.isdir(argument) else _PYTHON.fullmatch(argument) for argument in arguments]
    count, signatures = sum(map(bool, found)), list(flags.get("signature") or ())
    if signatures and not count:
        raise TtxformError("--signature is for a kernel in a Python file, given as FILE.py:KERNEL")
    if len(signatures) not in (0, 1, count):
        raise TtxformError(
            f"give one --signature, or one for each Python kernel: {count}, not {len(signatures)}"
        )
    each = iter((signatures or [None]) * count)
    return [match and PythonKernel(match[1], match[2] or "", next(each), flags) for match in found]


def find_inputs(
    arguments: Iterable[str],
    stage: str = "last",
    output_of: Callable[[Path], Path] = Path,
    flags: Mapping[str, Any] = {},
) -> list[Input]:
    """Folders are searched at any depth. `stage` picks a kernel's files: a suffix, earliest, last or all.

    `output_of` tells what the command calls the output of a label. No two inputs get the same.
    `flags` are the command's: a Python kernel takes its `signature`, `target` and options from them.
    """
    inputs: list[Input] = []
    arguments = list(arguments)
    for argument, kernel in zip(arguments, _python_kernels(arguments, flags)):
        if kernel:
            inputs.append(Input(argument, Path(f"{kernel.name or Path(kernel.file).stem}.source"), kernel))
            continue
        if argument == "-" or not os.path.isdir(argument):
            inputs.append(Input(argument, Path(Path(argument).name or "_")))
            continue
        folder = Path(argument)
        if not (paths := _in_folder(folder, stage)):
            raise TtxformError(
                f"{folder} holds no {'IR' if stage in ('all', 'earliest', 'last') else f'.{stage}'} files"
            )
        above = folder.resolve().name if len(arguments) > 1 else ""
        inputs += [Input(str(path), above / path.relative_to(folder)) for path in paths]
    # Files of one name from several places must not write over each other's output.
    if len(inputs) > 1 and len({str(output_of(given.label)).casefold() for given in inputs}) < len(inputs):
        return [given._replace(label=str(number) / given.label) for number, given in enumerate(inputs, 1)]
    return inputs


def find_each_input(
    arguments: Sequence[str], stage: str = "last", flags: Mapping[str, Any] = {}
) -> list[Input]:
    """For commands that take one kernel in each argument."""
    inputs: list[Input] = []
    for argument, kernel in zip(arguments, _python_kernels(arguments, flags)):
        first, *others = find_inputs([argument], stage)
        if others:
            raise TtxformError(f"{argument} holds {len(others) + 1} kernels; name one, such as {first.name}")
        inputs.append(first._replace(python=kernel))
    return inputs


def find_input(argument: str, stage: str = "last", flags: Mapping[str, Any] = {}) -> Input:
    return find_each_input([argument], stage, flags)[0]
