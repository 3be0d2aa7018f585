"""Finds the IR that a command's arguments name."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ttxform.errors import Position, Source, TtxformError
from ttxform.inputs.logs import pick_dump, single_module
from ttxform.syntax.parse import load_source, read_source, require_text

# From the earliest stage to the last.
STAGE_SUFFIXES = (".source", ".glir", ".ttir", ".ttgir")
_NUMERIC_OPTIONS = ("num_warps", "num_stages", "num_ctas", "maxnreg", "matrix_instr_nonkdim", "kpack")


class Input(NamedTuple):
    """One IR file, "-", or a dump in a log, as `LOG@12` or `LOG@PASS`."""

    name: str
    label: Path
    """Its path below the folder in which it was found; it keeps the outputs of many inputs apart."""

    @property
    def file(self) -> str:
        log, at, _ = self.name.rpartition("@")
        return log if at and not os.path.exists(self.name) and os.path.isfile(log) else self.name

    def load(self) -> Source:
        log, choice = read_source(self.file), self.name[len(self.file) + 1 :]
        return require_text(single_module(log) if self.file == self.name else pick_dump(log, choice))

    def settings(self) -> dict[str, Any]:
        """The target and options in the metadata that Triton keeps beside the IR, by the flags' names."""
        import json

        if (
            not self.name.endswith(STAGE_SUFFIXES)
            or not (path := Path(self.name).with_suffix(".json")).is_file()
        ):
            return {}
        try:
            metadata = json.loads(load_source(path).text)
        except json.JSONDecodeError as failure:
            position = Position(str(path), failure.lineno, failure.colno)
            raise TtxformError(f"the metadata beside the IR is not JSON: {failure.msg}", position) from None
        match metadata:
            case {"target": {"backend": vendor, "arch": arch}}:
                options = {
                    name: metadata[name] for name in _NUMERIC_OPTIONS if type(metadata.get(name)) is int
                }
                return options | {"target": f"{vendor}:{arch}"}
        return {}


def _in_folder(folder: Path, stage: str) -> list[Path]:
    kernels: dict[Path, list[Path]] = {}
    for path in sorted(folder.rglob("*")):
        if path.suffix in (*STAGE_SUFFIXES, ".mlir") and path.is_file():
            kernels.setdefault(path if path.suffix == ".mlir" else path.with_suffix(""), []).append(path)
    chosen: list[Path] = []
    for paths in kernels.values():
        paths.sort(key=lambda path: (*STAGE_SUFFIXES, ".mlir").index(path.suffix))
        # A Gluon kernel has no TTIR, and its front-end IR is no input for our pipelines.
        is_gluon = [path.suffix for path in paths if path.suffix in (".ttir", ".ttgir")] == [".ttgir"]
        named = {"all": paths, "earliest": paths[-1:] if is_gluon else paths[:1], "last": paths[-1:]}
        chosen += named[stage] if stage in named else [path for path in paths if path.suffix == f".{stage}"]
    return chosen


def find_inputs(
    arguments: Iterable[str], stage: str = "last", output_of: Callable[[Path], Path] = Path
) -> list[Input]:
    """Folders are searched at any depth. `stage` picks a kernel's files: a suffix, earliest, last or all.

    `output_of` tells what the command calls the output of a label. No two inputs get the same.
    """
    inputs: list[Input] = []
    arguments = list(arguments)
    for argument in arguments:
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


def find_input(argument: str, stage: str = "last") -> Input:
    """For commands that take one kernel."""
    first, *others = find_inputs([argument], stage)
    if others:
        raise TtxformError(f"{argument} holds {len(others) + 1} kernels; name one, such as {first.name}")
    return first


def load_input(argument: str) -> Source:
    return find_input(argument).load()
