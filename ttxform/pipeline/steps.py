"""A pass with its options, and the two ways triton-opt spells a list of them."""

import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ttxform.errors import TtxformError

_PIPELINE_TOKEN = re.compile(r"\s*+(?:([\w.-]++)\s*+(?:(\()|\{([^{}]*+)\})?|[,)])\s*+")


class Step(NamedTuple):
    name: str
    options: Mapping[str, str] = {}
    in_triton: bool | None = None
    """Whether Triton's pass runs or the native one. None leaves that to the pass's row in the table."""
    optional: bool = False
    """It only makes the kernel faster: it is left out if it crashes, or needs a Triton that is not there."""
    built: Any = None
    """The pass itself, where the user made it in Python and its options need not be text."""
    optimizing: bool = False
    """Only `-O` runs it here."""
    stage: str = ""
    """Of the standard pipeline, if that gave the step."""

    def __str__(self) -> str:
        """The flag that runs it."""
        options = " ".join(f"{key}={shlex.quote(value)}" for key, value in self.options.items())
        return f"--{self.name}={options}" if options else f"--{self.name}"


class Placed(NamedTuple):
    """A step to run before or after the first run of the pass `anchor`, or a whole stage."""

    step: Step
    anchor: str
    after: bool


def step(name: str, **options: object) -> Step:
    """For tables: `step("tritongpu-pipeline", num_stages=3)`."""
    spelled = {
        key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in options.items()
    }
    return Step(name, {key.replace("_", "-"): value for key, value in spelled.items()})


def optional(name: str, **options: object) -> Step:
    return step(name, **options)._replace(optional=True)


def when(condition: object, *steps: Step) -> tuple[Step, ...]:
    return steps if condition else ()


def optimizing(condition: object, *steps: Step) -> tuple[Step, ...]:
    """`when`, for steps that `-O` adds."""
    return when(condition, *(step._replace(optimizing=True) for step in steps))


def pipeline_text(steps: Iterable[Step]) -> str:
    """The steps as `--pass-pipeline` takes them."""
    parts = [str(step)[2:].replace("=", "{", 1) + "}" * bool(step.options) for step in steps]
    return f"builtin.module({', '.join(parts)})"


def parse_options(text: str) -> dict[str, str]:
    """`a=1 b`, where a bare name means true."""
    try:
        pairs = [word.partition("=") for word in shlex.split(text)]
    except ValueError:
        raise TtxformError(f"a quote is left open in the pass options {text!r}") from None
    return {key: value if equals else "true" for key, equals, value in pairs}


def parse_flag(flag: str) -> Step:
    """`--name`, `-name` or `--name=a=1 b=2`"""
    name, _, options = flag.lstrip("-").partition("=")
    return Step(name, parse_options(options))


def parse_pipeline(text: str) -> list[Step]:
    """`a,b{k=v}` or `builtin.module(a, tt.func(b))`. Every pass runs on the whole module."""
    steps: list[Step] = []
    position = depth = 0
    while position < len(text.rstrip()):
        token = _PIPELINE_TOKEN.match(text, position)
        depth += (token and bool(token[2]) - (token[0].strip() == ")")) or 0
        if token is None or depth < 0:
            raise TtxformError(f"cannot read the pass pipeline from {text[position:][:40]!r} on")
        if token[1] and not token[2]:
            steps.append(Step(token[1], parse_options(token[3] or "")))
        position = token.end()
    if depth:
        raise TtxformError("the pass pipeline lacks a closing ')'")
    return steps
