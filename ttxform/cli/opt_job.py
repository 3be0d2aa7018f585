"""What `ttxform opt` does with one input."""

import time
import warnings
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ttxform.bridge.delegate import TritonDelegate
from ttxform.bridge.wheel import prefer_installed_release
from ttxform.cli.main import report
from ttxform.cli.output import echo, write_file
from ttxform.cli.pass_flags import reject_unknown_flags
from ttxform.cli.pipeline_flags import apply_choices, choices_from, config_from, plan_from
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import has_layouts
from ttxform.errors import Source, TtxformError
from ttxform.inputs.files import Input
from ttxform.pipeline.build import Build, Origin
from ttxform.pipeline.catalog import depends_on_release
from ttxform.pipeline.runner import Observer
from ttxform.pipeline.steps import Step
from ttxform.releases import NEWEST, Release
from ttxform.syntax.parse import parse_module, split_source
from ttxform.syntax.writer import write_module

if TYPE_CHECKING:
    from ttxform.pipeline.tuned_file import ChoicesFile


def _observers(
    flags: Mapping[str, Any], label: Path, stages: int | None, launch_file: str | None
) -> list[Observer]:
    observers: list[Observer] = []
    if flags["mlir_print_ir_after_all"] or flags["print_changes"] or flags["dump_dir"]:
        from ttxform.cli.observers import DumpToFolder, PrintAfterAll, PrintChanges

        observers += [PrintAfterAll()] if flags["mlir_print_ir_after_all"] else []
        observers += [PrintChanges()] if flags["print_changes"] else []
        observers += [DumpToFolder(flags["dump_dir"] / label)] if flags["dump_dir"] else []
    if flags["check_each"] or flags["check_strict"]:
        from ttxform.interp.launch_file import read_launch
        from ttxform.pipeline.check_each import CheckEach
        from ttxform.pipeline.reference import TritonBuild

        launch = read_launch(launch_file) if launch_file else None
        reference = TritonBuild(TritonDelegate(save_reproducers=False), stages=stages)
        observers.append(CheckEach(launch, flags["check_strict"], reference))
    elif flags["launch"]:
        raise TtxformError("--launch is for --check-each")
    return observers


class OptJob:
    def __init__(self, passes: list[Step | str], flags: Mapping[str, Any]) -> None:
        if flags["optimize"] and not any(isinstance(item, str) for item in passes):
            raise TtxformError("-O changes a standard pipeline: add --pipeline ttgir and a --target")
        self.passes, self.flags = passes, flags
        self.release = Release.parse(flags["triton_release"]) if flags["triton_release"] else None
        self.loaded = plan_from(passes, flags).load()
        self.delegate = TritonDelegate()
        # Importing the formats of choices would slow down every start.
        uses_choices = flags["choices"] or flags["print_choices"] or flags["save_choices"]
        self.choices = choices_from(flags) if uses_choices else None
        self._launch: str | None = flags["launch"]
        self.is_tuned = self.choices is not None and self.choices.kernels is not None
        if self.is_tuned and not any(isinstance(item, str) for item in passes):
            raise TtxformError("tuned choices are for a standard pipeline: add --pipeline ttgir")
        reject_unknown_flags(passes)
        # Mistakes in the flags are reported before any input is read.
        self.runner = self._runner([item for item in passes if isinstance(item, Step)], {}, Path())

    def _runner(
        self, passes: list[Step | str], settings: dict[str, Any], label: Path, module: ModuleOp | None = None
    ) -> Build:
        """With the `module`, for its tuned variant if it has one."""
        # TTIR differs little between targets, so its pipeline needs none named.
        defaults = ({} if "ttgir" in passes else {"target": "cuda:90"}) | settings
        plan, config = plan_from(passes, self.flags), partial(config_from, self.flags, defaults)
        if module is not None and self.choices is not None:
            plan, tuned = apply_choices(self.choices, module, plan, config())
            config = lambda: tuned  # noqa: E731
        steps = plan.steps(config, self.loaded)
        stages = settings.get("num_stages") if self.flags["num_stages"] is None else self.flags["num_stages"]
        observers = _observers(self.flags, label, stages, self._launch)
        return Build(steps, self.delegate, observers, self.flags["verify_each"], self.flags["strict"])

    def run(self, given: Input, label: Path = Path()) -> tuple[str, bool]:
        """The output, and whether all went well. Errors have been reported. Dumps go below `label`."""
        source, passes = given.load(), self.passes
        if self.flags["run_reproducer"]:
            from ttxform.pipeline.reproducer import reproducer_steps

            passes = [*reproducer_steps(source), *passes]
        has_pipeline = any(isinstance(item, str) for item in passes)
        self._launch = given.launch(self.flags["launch"])
        settings = given.settings() if has_pipeline else {}
        self.runner = ordinary = self._runner(passes, settings, label)
        self._for_gluon = partial(self._runner, passes, settings | {"gluon": True}, label)
        self._for_tuned = partial(self._runner, passes, settings, label)
        outputs, succeeded = list[str](), True
        for chunk in split_source(source) if self.flags["split_input_file"] else [source]:
            self.runner = ordinary
            text, errors = (
                self._expecting(chunk) if self.flags["verify_diagnostics"] else self._attempt(chunk)
            )
            outputs.append(text)
            for error in errors:
                report(error)
                succeeded = False
        if self.flags["timing"]:
            from ttxform.cli.observers import print_timings

            print_timings(self.runner.timings)
        return "// -----\n".join(outputs), succeeded

    def _attempt(self, source: Source) -> tuple[str, list[TtxformError]]:
        try:
            return self._transform(source), []
        except TtxformError as failure:
            return "", [failure]

    def _expecting(self, source: Source) -> tuple[str, list[TtxformError]]:
        from ttxform.cli.expected_diagnostics import mismatches

        with warnings.catch_warnings(record=True) as caught:
            text, errors = self._attempt(source)
        return text, mismatches(source, [*(str(warning.message) for warning in caught), *map(str, errors)])

    def _run_with_choices(self, module: ModuleOp, origin: Origin, given: "ChoicesFile") -> None:
        from ttxform.pipeline.choices_file import choices_text, describe, warn_of_unused
        from ttxform.transforms.choices import Choices

        module.choices = Choices(given.candidates)
        if given.kernels is not None and not has_layouts(module):
            timings, self.runner = self.runner.timings, self._for_tuned(module)
            self.runner.timings = timings
        self.runner.run(module, origin)
        warn_of_unused(module.choices)
        for site, candidate in module.choices.candidates.items() if self.flags["print_choices"] else ():
            echo(describe(site, candidate), err=True)
        if self.flags["save_choices"]:
            write_file(self.flags["save_choices"], choices_text(module.choices))

    def _transform(self, source: Source) -> str:
        flags, timings = self.flags, self.runner.timings
        locations = False if flags["strip_locations"] else flags["mlir_print_debuginfo"] or None
        started = time.perf_counter()
        read = partial(
            parse_module,
            source,
            allow_unregistered=flags["allow_unregistered_dialect"],
            locate_all=bool(locations),
        )
        module = read()
        timings.append(("(reading)", "native", time.perf_counter() - started))
        if "ttgir" in self.passes:
            from ttxform.pipeline.gluon import takes_gluon_pipeline

            if takes_gluon_pipeline(module, flags["target"]):
                self.runner = self._for_gluon()
                self.runner.timings = timings
        if flags["mlir_print_op_generic"] or depends_on_release(self.runner.steps, module):
            prefer_installed_release(module)
        # Older TTGIR with no spelling of its own passes for the newest.
        translates = self.release is NEWEST or self.release not in (None, module.release)
        module.release = self.release or module.release
        if self.choices is not None:
            self._run_with_choices(module, Origin(read), self.choices)
        else:
            self.runner.run(module, Origin(read))
        if translates:
            from ttxform.transforms.ttx.fit_release import FitRelease

            FitRelease().run(module)
        started = time.perf_counter()
        text = write_module(module, generic=flags["mlir_print_op_generic"], locations=locations)
        timings.append(("(writing)", "native", time.perf_counter() - started))
        return text
