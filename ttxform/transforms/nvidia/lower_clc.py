"""`--triton-nvidia-gpu-lower-clc`. The work is done in `clc_requests.py`."""

from dataclasses import dataclass

from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import find_all
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class LowerCLC(Pass):
    """Makes each request for a program to take over asynchronous, so that it overlaps the work."""

    name = "triton-nvidia-gpu-lower-clc"

    def run(self, module: ModuleOp) -> None:
        from ttxform.dialects.ttng import CLCTryCancelSyncOp

        for request in find_all(module, CLCTryCancelSyncOp):
            from ttxform.transforms.nvidia.clc_requests import lower_request

            lower_request(request)
