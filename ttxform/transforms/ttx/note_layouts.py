"""Lets `ttx-order-accesses` tell which accesses the passes in between have laid out anew."""

from dataclasses import dataclass

from ttxform.analysis.axis import Mode
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.constants import UNIT
from ttxform.transforms.ttx.predicted_layouts import NOTED_LAYOUT, PredictingPass, Prediction


@dataclass(frozen=True)
class NoteLayouts(PredictingPass):
    """Notes on each access the layout that Triton would give it."""

    name = "ttx-note-layouts"

    def run(self, module: ModuleOp) -> None:
        prediction = Prediction(module, self, Mode.TRITON)
        module.attributes[NOTED_LAYOUT] = UNIT
        for op in prediction.layouts:
            op.attributes[NOTED_LAYOUT] = prediction.fingerprint(op)
