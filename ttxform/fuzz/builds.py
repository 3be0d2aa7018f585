"""A case compiled through ttxform, and by Triton alone."""

from ttxform.bridge.builds import Binary, build_text
from ttxform.bridge.delegate import TritonDelegate
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import has_layouts
from ttxform.fuzz.cases import Case
from ttxform.pipeline.build import Build, Origin
from ttxform.pipeline.runner import Observer
from ttxform.pipeline.standard import standard_pipeline
from ttxform.syntax.parse import parse_module
from ttxform.syntax.writer import write_module
from ttxform.transforms.choices import Choices


def source_of(case: Case) -> ModuleOp:
    module = parse_module(case.kernel.text)
    module.release = case.release
    module.choices = Choices(case.choices) if case.choices else None
    return module


def transform(module: ModuleOp, case: Case, *observers: Observer) -> ModuleOp:
    """Runs the pipeline in place. A crash is an error here, even of a pass that is optional."""
    steps, delegate = standard_pipeline("ttgir", case.config), TritonDelegate(save_reproducers=False)
    Build(steps, delegate, observers, strict=True).run(module, Origin(lambda: source_of(case)))
    return module


def build(module: ModuleOp, case: Case, last: str | None = None) -> Binary:
    """Triton's stages that the module has not been through, up to the `last` or the binary."""
    config, target = case.config, case.config.target
    first = "llir" if has_layouts(module) else "ttir"
    options = {"num_warps": config.num_warps, "num_stages": config.stages, "num_ctas": config.num_ctas}
    if config.schedule_hint != "none":
        options |= {"schedule_hint": config.schedule_hint}
    text = write_module(module, locations=False, release=config.release)
    return build_text(text, first, target, options, last)


def misfit(binary: Binary, case: Case) -> str | None:
    limit = case.config.target.shared_memory_bytes
    return (
        f"it needs {binary['shared']:,} bytes of shared memory, of {limit:,}"
        if binary["shared"] > limit
        else None
    )
