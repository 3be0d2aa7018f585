"""AMD buffer ops that a launch sends outside the 2 GiB above their base."""

from xdsl.ir import Operation

from ttxform.dialects import tt
from ttxform.errors import TtxformError
from ttxform.explainer.findings import Cause, Finding, Kind, Severity
from ttxform.explainer.wording import op_word
from ttxform.interp.execute import execute
from ttxform.interp.launch import Launch, Pointer
from ttxform.interp.machine import Options


def window_findings(kernel: tt.FuncOp, launch: Launch) -> tuple[list[Finding], str]:
    """The findings, and why the kernel could not be examined, if so. Only a view has elements before it."""
    if not any(isinstance(given, Pointer) and given.offset for given in launch.arguments):
        return [], ""
    try:
        missed = execute(kernel, launch, Options(check_claims=False)).outside_window
    except TtxformError as stop:
        return [], f"the interpreter stopped: {stop.message}"
    return [_finding(op, offset) for op, offset in missed.items()], ""


def _finding(op: Operation, offset: int) -> Finding:
    title = f"the {op_word(op)} misses elements outside the 2 GiB above its pointer"
    text = f"this launch gives it the offset {offset:,}, at which it reads 0 or stores nothing"
    cure = "pass a pointer to the lowest element that is accessed, or set `AMDGCN_USE_BUFFER_OPS=0`"
    return Finding(Kind.OVERFLOW, Severity.UNSAFE, op, title, [Cause("outside-window", text, None, cure)])
