"""The verdicts on accesses that the hardware moves as whole blocks."""

from xdsl.ir import Operation

from ttxform.analysis import tma
from ttxform.analysis.addresses import AddressAnalysis
from ttxform.analysis.axis.info import step_of
from ttxform.cost.demand import Demand
from ttxform.dialects import tt
from ttxform.explainer.findings import Cause, Finding, Kind, Severity
from ttxform.explainer.profile import Profile
from ttxform.explainer.wording import op_word, tile
from ttxform.ir.clone import clone
from ttxform.ir.types import TensorType, dims_of
from ttxform.ir.walk import find_all

_PAD = "`ttxform tma --shape ... --dtype ...` plans a padded allocation"
_CURES = {tma.Requirement.STRIDE_ALIGNMENT: _PAD, tma.Requirement.STORE_OVERRUN: _PAD}
# Nearly every launch meets these, and nearly no kernel proves them.
_USUALLY_MET = (tma.Requirement.EXTENT_RANGE, tma.Requirement.STRIDE_RANGE)


def tma_findings(module: Operation) -> list[Finding]:
    """One for each descriptor and each access through one. Ask before they are lowered."""
    groups: dict[object, list[tma.Finding]] = {}
    for verdict in tma.check_tma(module):
        groups.setdefault((verdict.op, verdict.descriptor), []).append(verdict)
    return [_tma_finding(verdicts) for verdicts in groups.values()]


def _tma_finding(verdicts: list[tma.Finding]) -> Finding:
    op, block = verdicts[0].op, verdicts[0].descriptor.type
    violated = [found for found in verdicts if found.verdict is tma.Verdict.VIOLATED]
    open_ = [
        found for found in verdicts if found.verdict is tma.Verdict.UNKNOWN and found.rule not in _USUALLY_MET
    ]
    if violated:
        severity, outcome = Severity.UNSAFE, "breaks a rule of the TMA"
    elif open_:
        severity, outcome = Severity.NOTE, "is legal for the TMA only under conditions that nothing checks"
    else:
        severity, outcome = Severity.OK, "meets the TMA's rules of alignment"
    word = op_word(op) if isinstance(op, tt.DescriptorAccessOp) else "descriptor"
    causes = [
        Cause(str(found.rule), found.message, cure=_CURES.get(found.rule, "")) for found in violated or open_
    ]
    rules = [
        {"rule": str(found.rule), "verdict": str(found.verdict), "message": found.message}
        for found in verdicts
    ]
    return Finding(Kind.TMA, severity, op, f"the {word} ({tile(block)}) {outcome}", causes, {"rules": rules})


def block_io_findings(profile: Profile) -> list[Finding]:
    """Reports which accesses Intel's pass marks for 2D block instructions, by running it on a copy."""
    from ttxform.dialects.ttig import block_io_names
    from ttxform.transforms.intel.materialize_block_pointer import MaterializeBlockPointer

    module = profile.module
    copy, kinds = clone(module), (tt.LoadOp, tt.StoreOp, tt.DescriptorLoadOp, tt.DescriptorStoreOp)
    pairs = [
        (op, twin, block_io_names(twin)) for op, twin in zip(find_all(module, kinds), find_all(copy, kinds))
    ]
    MaterializeBlockPointer().run(copy)
    addresses = AddressAnalysis(module, [op.operands[0] for op, _, _ in pairs])
    findings: list[Finding] = []
    for op, twin, names in pairs:
        layout = getattr(twin.attributes.get(names.layout), "data", None) if names else None
        data = (op.results[0] if op.results else op.operands[1]).type
        if names and (layout or len(dims_of(data)) > 1):
            title = f"the {op_word(op)} ({tile(data)}) {'can' if layout else 'cannot'} use 2D block I/O"
            causes = [] if layout else [_block_io_cause(op, addresses)]
            severity = Severity.OK if layout else Severity.SLOW
            saved = Demand() if layout else profile.timing.saved_by({op: _as_block(op, profile)})
            findings.append(Finding(Kind.BLOCK_IO, severity, op, title, causes, {"block_io": layout}, saved))
    return findings


def _as_block(op: Operation, profile: Profile) -> Demand:
    return profile.timing.demands.get(op, Demand())._replace(issue=0, l1=0)


def _block_io_cause(op: Operation, addresses: AddressAnalysis) -> Cause:
    from ttxform.transforms.intel.block_io import BASE_ALIGNMENT, PITCH_ALIGNMENT

    pointers = op.operands[0]
    if not isinstance(pointers.type, TensorType):
        text = f"its base, width and column must be multiples of {BASE_ALIGNMENT} bytes"
        return Cause("unproven", f"{text}, its pitch of {PITCH_ALIGNMENT}, and a stride 1: that is not known")
    *_, rows, columns = addresses[pointers].strides
    if step_of(pointers.type) not in (rows.constant, columns.constant):
        return Cause(
            "not-consecutive", "neither of its last two dimensions is known to be contiguous in memory"
        )
    pitch = rows if columns.constant == step_of(pointers.type) else columns
    if not pitch.even or (pitch.constant or 0) < 0:
        return Cause("uneven-pitch", "its rows are not known to follow one another at one distance")
    if not pitch.size.is_multiple_of(PITCH_ALIGNMENT):
        text = f"the distance between its rows is not known to be a multiple of {PITCH_ALIGNMENT} bytes"
        return Cause("unaligned-pitch", text, cure="pad the rows")
    return Cause(
        "unaligned-pointer", f"its rows are not known to start at multiples of {BASE_ALIGNMENT} bytes"
    )
