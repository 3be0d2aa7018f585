"""What every pass is and takes, for `ttxform passes` and the reference page."""

import dataclasses
import inspect
import json
from typing import Any, NamedTuple

from ttxform.pipeline.catalog import USER_PASSES, option_fields, pass_class, pass_names, runs_in_triton
from ttxform.pipeline.steps import Step


class PassEntry(NamedTuple):
    name: str
    runs: str
    """One of native, Triton and user."""
    options: dict[str, Any]
    """Their defaults; None where there is none."""
    summary: str

    def spelled_options(self) -> str:
        defaults = {
            key: "..." if value in (None, "") else json.dumps(value).strip('"')
            for key, value in self.options.items()
        }
        return " ".join(f"{key}={value}" for key, value in defaults.items())


def _describe(name: str) -> PassEntry:
    kind = pass_class(name)
    options = {
        key: None if field.default is dataclasses.MISSING else field.default
        for key, field in option_fields(kind).items()
    }
    summary = " ".join(inspect.cleandoc(kind.__doc__ or "").partition("\n\n")[0].split())
    if runs_in_triton(Step(name)):
        ours = "A native version runs where Triton is not installed, or with `--in-triton none`."
        return PassEntry(name, "Triton", options, f"{summary} {ours}")
    return PassEntry(name, "user" if name in USER_PASSES else "native", options, summary)


def describe_passes() -> list[PassEntry]:
    return sorted(
        map(_describe, pass_names()), key=lambda entry: ("user", "native", "Triton").index(entry.runs)
    )
