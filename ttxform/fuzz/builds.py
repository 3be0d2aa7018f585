"""A case compiled through ttxform, and by Triton alone."""

import re
import warnings

from ttxform.bridge.delegate import TritonDelegate
from ttxform.bridge.process import call_triton
from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import TtxformError, TtxformWarning
from ttxform.fuzz.cases import Case
from ttxform.fuzz.device import Binary
from ttxform.pipeline.runner import Observer, Runner
from ttxform.pipeline.standard import standard_pipeline
from ttxform.syntax.parse import parse_module
from ttxform.syntax.writer import write_module


def source_of(case: Case) -> ModuleOp:
    module = parse_module(case.kernel.text)
    module.release = case.config.release
    return module


def transform(module: ModuleOp, case: Case, *observers: Observer) -> ModuleOp:
    """In place. A pass of ours that crashes is an error here, even one that the pipeline can do without."""
    with warnings.catch_warnings(record=True, action="always", category=TtxformWarning) as caught:
        steps = standard_pipeline("ttgir", case.config)
        Runner(steps, TritonDelegate(save_reproducers=False), observers).run(module)
    for warning in caught or ():
        if re.search("crashed|invalid IR|rejects the input", str(warning.message)):
            raise TtxformError(str(warning.message))
    return module


def build(module: ModuleOp, case: Case, last: str | None = None) -> Binary:
    """Triton's stages that the module has not been through, up to the binary or `last`."""
    config, target = case.config, case.config.target
    first = "llir" if "ttg.num-warps" in module.attributes else "ttir"
    options = {"num_warps": config.num_warps, "num_stages": config.stages, "num_ctas": config.num_ctas}
    gpu = str(target.vendor), target.capability or target.arch, target.warp_size
    text = write_module(module, locations=False, release=config.release)
    last = last or ("cubin" if target.is_nvidia else "hsaco")
    return {"ttgir": text} | call_triton("build", text, first, last, gpu, options)


def misfit(binary: Binary, case: Case) -> str | None:
    limit = case.config.target.shared_memory_bytes
    return (
        f"it needs {binary['shared']:,} bytes of shared memory, of {limit:,}"
        if binary["shared"] > limit
        else None
    )
