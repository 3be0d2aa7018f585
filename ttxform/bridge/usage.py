"""What a compiled kernel takes of the GPU, as ptxas reports it or AMD's code object states it."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple


class Usage(NamedTuple):
    source: str
    """Who says so."""
    kernel: str
    shared_bytes: int
    registers: int
    spilled_bytes: int
    """What the code of each thread stores to make room in its registers."""


def read_usage(files: Mapping[str, bytes], ptxas_log: str) -> Usage | None:
    """From the files of a compile. None if they do not tell."""
    texts = {name.rpartition(".")[2]: data for name, data in files.items()}
    metadata = json.loads(texts["json"])
    if "amdgcn" in texts:
        source, text, unit = "the code object", texts["amdgcn"].decode(), 4
        patterns = r"\.vgpr_count:\s*(\d+)", r"\.vgpr_spill_count:\s*(\d+)"
    else:
        source, text, unit = "ptxas", ptxas_log, 1
        patterns = r"Used (\d+) registers", r"(\d+) bytes spill stores"
    registers, spills = ([int(number) for number in re.findall(pattern, text)] for pattern in patterns)
    if not registers:
        return None
    return Usage(source, metadata["name"], metadata["shared"], max(registers), unit * sum(spills))
