"""Stores, atomics, branches and loops."""

from collections.abc import Callable
from math import inf

from ttxform.fuzz import data, indices
from ttxform.fuzz.data import maker, small, value
from ttxform.fuzz.draft import Draft, Shape, Val, is_float, names, types

_MAX_LOOP_DEPTH = 2
_MAX_COUNTER = 7


def store(draft: Draft, x: Val, may_mask: bool = True) -> None:
    pointers, mask = indices.output_pointers(
        draft, x.scalar, x.shape, draft.stores > 0 and draft.chance(0.15)
    )
    draft.line(f"tt.store {names([pointers, x, *([mask] if mask and may_mask else [])])} : {pointers.type}")


def statement(draft: Draft) -> None:
    scalar, shape = draft.pick(*data.INTEGERS, *data.FLOATS, "f32", "f32"), draft.shape()
    kind = draft.pick("store", "store", "store", "atomic", "branch", "loop") if draft.fuel > 0 else "store"
    draft.fuel -= 1
    if kind == "branch":
        with draft.region(f"scf.if {value(draft, 'i1', ())} {{"):
            statement(draft)
    elif kind == "loop" and len(draft.counters) < _MAX_LOOP_DEPTH:
        _loop(draft, [], lambda: statement(draft) or [])
    elif kind != "atomic" or _atomic(draft, scalar, shape) is None:
        store(draft, value(draft, scalar, shape))


def early_return(draft: Draft) -> None:
    choice = value(draft, "i1", ())
    for line in (f"cf.cond_br {choice}, ^leave, ^stay", "^leave:", "tt.return", "^stay:"):
        draft.line(line)


@maker(2)
def _atomic(draft: Draft, scalar: str, shape: Shape) -> Val | None:
    if scalar not in ("i32", "i64", "f32"):
        return None
    x = value(draft, scalar, shape)
    kind = "fadd" if is_float(scalar) else draft.pick("add", "max", "umin", "xor", "exch")
    pointers, _ = indices.output_pointers(draft, scalar, shape)
    text = f"tt.atomic_rmw {kind}, relaxed, gpu, {pointers}, {x} : ({pointers.type}, {x.type}) -> TYPE"
    return draft.emit(text, scalar, shape)


def yield_values(draft: Draft, values: list[Val]) -> None:
    if values:
        draft.line(f"scf.yield {names(values)} : {types(values)}")


def _sometimes_store(draft: Draft) -> None:
    if draft.chance(0.15):
        statement(draft)


@maker(3)
def _branch(draft: Draft, scalar: str, shape: Shape) -> Val:
    choice, result = value(draft, "i1", ()), draft.fresh(scalar, shape)
    for opening, closing in ((f"{result} = scf.if {choice} -> ({result.type}) {{", ""), ("} else {", "}")):
        with draft.region(opening, closing):
            _sometimes_store(draft)
            yield_values(draft, [value(draft, scalar, shape)])
    return result


def _tile_loop(draft: Draft, initial: list[Val], body: Callable[..., list[Val]]) -> list[Val]:
    """`for start in range(0, n, length)`"""
    length, start = draft.pick(*[extent for extent in draft.extents if extent >= 16]), draft.fresh("i32")
    carried, results = ([draft.fresh(x.scalar, x.shape) for x in initial] for _ in range(2))
    head = counting(draft, start, Val("%n", "i32", ()), length)
    with draft.region(with_carried(head, initial, carried, results)):
        draft.tile_loop = length, start
        yield_values(draft, body(*carried))
        draft.tile_loop = None
    return results


def counting(draft: Draft, counter: Val, end: Val, step: int) -> str:
    return f"scf.for {counter} = {draft.constant(0, 'i32')} to {end} step {draft.constant(step, 'i32')}"


def with_carried(head: str, initial: list[Val], carried: list[Val], results: list[Val]) -> str:
    bindings = ", ".join(f"{inside} = {outside}" for inside, outside in zip(carried, initial))
    if initial:
        head = f"{names(results)} = {head} iter_args({bindings}) -> ({types(initial)})"
    return f"{head} : i32 {{"


def _loop(draft: Draft, initial: list[Val], body: Callable[..., list[Val]]) -> list[Val]:
    """A loop of at most `_MAX_COUNTER` trips, perhaps none. `body` maps carried values to the next ones."""
    if draft.is_tiled and not draft.counters and draft.tile_loop is None and draft.chance(0.7):
        return _tile_loop(draft, initial, body)
    k = Val("%k", "i32", ())
    lower = k if draft.chance(0.15) else draft.constant(draft.pick(0, 0, 0, 1), "i32")
    upper = k if draft.chance(0.5) else draft.constant(draft.pick(1, 2, 3, 4, 5), "i32")
    step, counter = draft.constant(draft.pick(1, 1, 1, 2), "i32"), draft.fresh("i32", (), _MAX_COUNTER)
    carried, results = ([draft.fresh(x.scalar, x.shape) for x in initial] for _ in range(2))
    if draft.chance(0.12):
        state, before = [counter, *carried], [draft.fresh(x.scalar, x.shape) for x in (counter, *carried)]
        bindings = ", ".join(f"{inside} = {outside}" for inside, outside in zip(before, [lower, *initial]))
        head = f"{names([draft.fresh('i32'), *results])} = scf.while ({bindings})"
        with draft.region(f"{head} : ({types(state)}) -> ({types(state)}) {{", ""):
            draft.line(
                f"scf.condition({draft.compare('slt', before[0], upper)}) {names(before)} : {types(state)}"
            )
        with draft.region("} do {"):
            draft.line(f"^bb0({', '.join(f'{x}: {x.type}' for x in state)}):")
            draft.counters.append(counter)
            following = body(*carried)
            yield_values(draft, [draft.apply("arith.addi", counter, step), *following])
        return results
    head = f"scf.for {counter} = {lower} to {upper} step {step}"
    marks = draft.pick(*[""] * 5, " {tt.loop_unroll_factor = 2 : i32}", " {tt.num_stages = 3 : i32}")
    with draft.region(with_carried(head, initial, carried, results), f"}}{marks}"):
        draft.counters.append(counter)
        yield_values(draft, body(*carried))
    return results


@maker(4)
def _general_loop(draft: Draft, scalar: str, shape: Shape) -> Val | None:
    if len(draft.counters) >= _MAX_LOOP_DEPTH:
        return None
    kinds = [(scalar, shape)] + [
        draft.pick((scalar, shape), ("i32", ()), ("f32", draft.shape()))
    ] * draft.pick(0, 1)

    def body(*carried: Val) -> list[Val]:
        draft.values += carried
        _sometimes_store(draft)
        following = [value(draft, x.scalar, x.shape) for x in carried]
        return [
            data.arithmetic(draft, old, new) if draft.chance(0.7) else new
            for old, new in zip(carried, following)
        ]

    results = _loop(draft, [value(draft, *kind) for kind in kinds], body)
    draft.values += results
    return results[0]


@maker(6)
def _accumulating_loop(draft: Draft, scalar: str, shape: Shape) -> Val | None:
    """The loops that passes look for: sums of dots, folds of reductions, and walks of a pointer."""
    if len(draft.counters) >= _MAX_LOOP_DEPTH or len(shape) > 2:
        return None
    start = (
        draft.constant(0, scalar, shape) if draft.chance(0.6) else small(draft, value(draft, scalar, shape))
    )
    if data.fits_dot(scalar, shape) and draft.chance(0.8):
        return _loop(draft, [start], lambda total: [data.dot(draft, total)])[0]
    source, axis = data.wider(draft, shape)
    pointers, mask = indices.input_pointers(draft, scalar, source)
    floats = ("maxnumf", "minnumf", *["addf", "addf"] * (scalar == "f32"))
    folds = floats if is_float(scalar) else ("addi", "addi", "maxsi")
    inner = draft.pick(*folds)
    outer = inner if draft.chance(0.7) else draft.pick(*folds, "subf" if is_float(scalar) else "subi")

    def body(total: Val, at: Val) -> list[Val]:
        bound = data.INPUT_BOUND if is_float(scalar) else inf
        x = data.loaded(draft, scalar, source) if draft.tile_loop else indices.load(draft, at, mask, bound)
        part = data.combine_along(draft, "reduce", x, axis, inner)
        if draft.chance(0.1):
            store(draft, draft.pick(total, part))
        stride = draft.constant(draft.pick(16, 64, 3), "i32", source)
        return [draft.apply(f"arith.{outer}", total, part), indices.advance(draft, at, stride)]

    return _loop(draft, [start, pointers], body)[0]
