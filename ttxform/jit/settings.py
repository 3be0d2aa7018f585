"""What `install` or `exec` was asked for, in a form that travels to child processes."""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any

ENVIRONMENT_VARIABLE = "TTXFORM_SETTINGS"
AMD_SETTINGS = ("sched_strategy", "force_buffer_ops")


@dataclass(frozen=True)
class Settings:
    optimize: bool = False
    passes: list[str] = field(default_factory=list)
    """Flags, such as `--my-pass=size=4`."""
    load: list[str] = field(default_factory=list)
    disable: list[str] = field(default_factory=list)
    in_triton: list[str] = field(default_factory=list)
    keep_triton: bool = False
    kernels: list[str] = field(default_factory=list)
    """Shell patterns for the names of the kernels to handle; none means all."""
    strict: bool = False
    amd: dict[str, Any] = field(default_factory=dict)
    """Those of AMD_SETTINGS that are given. They are fields of the pipeline's Config."""
    dump_dir: str | None = None
    choices: str | None = None
    cards: list[str] = field(default_factory=list)
    """The machine's GPUs, if there are choices: those for other cards are ignored."""
    verify: bool = False
    record: str | None = None
    """A folder of this run alone, in which each process saves its launches."""
    record_bytes: int = 0
    no_gpu: str | None = None
    """The target to compile for, where launches are interpreted."""
    log: str | None = None
    """A file that gets a line for each kernel, for the summary of `exec`."""
    logs_choices: bool = False
    """The choices are those of `exec`, whose summary tells which applied."""
    outer: dict[str, str] = field(default_factory=dict)
    """The fields of the parent process's `OuterKey`, which its children share."""

    @property
    def watches_launches(self) -> bool:
        return bool(self.verify or self.record or self.no_gpu)

    def watched_as(self, outer: "Settings") -> "Settings":
        """For `install` in a program that `exec` runs: the passes are its own, but launches stay watched."""
        if not (outer.log and outer.watches_launches):
            return self
        kept = {name: getattr(outer, name) for name in ("record", "record_bytes", "no_gpu", "log")}
        return replace(
            self, **kept, verify=self.verify or outer.verify, cards=[] if outer.no_gpu else self.cards
        )

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def from_json(text: str) -> "Settings":
        return Settings(**json.loads(text))
