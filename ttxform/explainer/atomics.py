"""Atomics that cost more than they must: many on one address, or a fence that nothing waits for."""

from math import prod

from ttxform.cost.accesses import GlobalAccess
from ttxform.cost.demand import Demand
from ttxform.dialects import tt
from ttxform.explainer.edits import Field, ReduceFirst, anchor_of
from ttxform.explainer.findings import Cause, Finding, Kind, Severity
from ttxform.explainer.profile import Profile
from ttxform.ir.traits import Atomic
from ttxform.ir.types import dims_of
from ttxform.ir.values import is_unused

_REDUCTIONS = {"fadd": "sum", "add": "sum", "max": "max", "umax": "max", "min": "min", "umin": "min"}


def atomic_findings(profile: Profile) -> list[Finding]:
    atomics = [access for op, access in profile.timing.accesses.items() if op.has_trait(Atomic)]
    # An exchange, or a result that is used, may be a lock or a signal, which needs its order.
    only_accumulate = all(is_unused(x.op) and _reduction(x) for x in atomics)
    findings: list[Finding] = []
    for access in (access for access in atomics if is_unused(access.op) and _reduction(access)):
        if found := _contended(access, profile) or (only_accumulate and _fenced(access, profile)):
            findings.append(found)
    return findings


def _reduction(access: GlobalAccess) -> str | None:
    return _REDUCTIONS.get(getattr(access.op, "atomic_rmw_op", ""))


def _contended(access: GlobalAccess, profile: Profile) -> Finding | None:
    op, shape, timing = access.op, dims_of(access.tensor), profile.timing
    spacings = zip(shape, timing.spacings(access))
    if not (dims := tuple(d for d, (n, x) in enumerate(spacings) if n > 1 and x == (n, 0))):
        return None
    count, word, at = prod(shape[dim] for dim in dims), _reduction(access), anchor_of(op, tt.AtomicRMWOp.name)
    axis = "" if len(dims) == len(shape) else f", axis={dims[0]}"
    cure = f"reduce first with `tl.{word}(x{axis})`, and apply one atomic to each address"
    edit = ReduceFirst(at, dims) if at else None
    cause = Cause("same-address", "atomics on one address take turns in the L2 cache", None, cure, edit)
    now = timing.demands.get(op, Demand())
    saved = timing.saved_by({op: Demand(*(part / count for part in now))._replace(latency=now.latency)})
    title = f"{count} atomics of each program go to one address"
    return Finding(Kind.ATOMIC, Severity.SLOW, op, title, [cause], {"on_one_address": count}, saved)


def _fenced(access: GlobalAccess, profile: Profile) -> Finding | None:
    op, timing = access.op, profile.timing
    if op.sem == "relaxed":
        return None
    text = f'its `sem` is "{op.sem}", so it waits for the accesses before it, yet the kernel only accumulates'
    cure = 'unless another program waits for this atomic to read other data, pass `sem="relaxed"`'
    cause = Cause("needless-order", text, None, cure, Field(tt.AtomicRMWOp.name, "sem", "relaxed"))
    saved = timing.saved_by({op: timing.demands.get(op, Demand())._replace(latency=0)})
    title = "the atomic comes with a memory fence"
    return Finding(Kind.ATOMIC, Severity.SLOW, op, title, [cause], {"on_one_address": 1}, saved)
