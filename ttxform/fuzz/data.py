"""Random expressions of a wanted type and shape.

Whatever a pass may reassociate (float sums, scans and dots) works on small whole numbers, where
that is exact. So a float comparison further on cannot flip, and any difference is a fault.
"""

from collections.abc import Callable
from math import inf, prod

from ttxform.fuzz import indices
from ttxform.fuzz.draft import BITS, Draft, Shape, Val, is_float, names, spell, types

INPUT_BOUND = 4
"""Float inputs are whole numbers of at most this size."""
INTEGERS = ("i8", "i16", "i32", "i32", "i32", "i64")
FLOATS = ("f16", "bf16", "f32", "f32", "f32")
_INTEGER_OPS = (
    *("addi", "addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minui"),
    *("divsi", "remsi", "divui", "remui", "shli", "shrsi", "shrui"),
)
_MAX_ELEMENTS = 2048

Maker = Callable[[Draft, str, Shape], Val | None]
MAKERS: list[Maker] = []
"""Each is listed as often as it should be tried. One that does not fit writes nothing and returns None."""


def maker(weight: int) -> Callable[[Maker], Maker]:
    def register(function: Maker) -> Maker:
        MAKERS.extend([function] * weight)
        return function

    return register


def value(draft: Draft, scalar: str, shape: Shape) -> Val:
    known = [old for old in draft.values if (old.scalar, old.shape) == (scalar, shape)]
    if known and draft.chance(0.3 if draft.fuel > 0 else 0.7):
        return draft.pick(*known)
    made = None
    if scalar == "i1":
        made = condition(draft, shape)
    elif draft.fuel > 0 and draft.chance(0.85):
        draft.fuel -= 1
        while made is None:
            made = draft.pick(*MAKERS)(draft, scalar, shape)
    draft.values.append(made := made or _leaf(draft, scalar, shape))
    return made


def _leaf(draft: Draft, scalar: str, shape: Shape) -> Val:
    if draft.chance(0.2):
        return draft.constant(draft.pick(0, 1, -1, 2, 3, 0.5 if is_float(scalar) else 127), scalar, shape)
    if scalar == "i32" and draft.chance(0.3):
        return indices.position(draft, shape)
    return loaded(draft, scalar, shape)


def loaded(draft: Draft, scalar: str, shape: Shape) -> Val:
    if len(shape) == 2 and max(shape) <= 256 and shape[1] * BITS[scalar] >= 128 and draft.chance(0.08):
        return indices.load_block(draft, scalar, shape, INPUT_BOUND if is_float(scalar) else inf)
    return indices.load(
        draft, *indices.input_pointers(draft, scalar, shape), INPUT_BOUND if is_float(scalar) else inf
    )


def small(draft: Draft, x: Val, bound: int = INPUT_BOUND) -> Val:
    """A float, forced to be a whole number of at most that size."""
    if not is_float(x.scalar) or x.bound <= bound:
        return x
    x = draft.with_constant("arith.minnumf", draft.with_constant("arith.maxnumf", x, -bound), bound)
    wide = x if x.scalar == "f32" else draft.cast("extf", x, "f32")
    whole = draft.apply("math.floor", wide, bound=bound)
    return whole if x.scalar == "f32" else draft.cast("truncf", whole, x.scalar, bound)


def condition(draft: Draft, shape: Shape, for_memory: bool = False) -> Val:
    kind = draft.pick("position", "float", "integer", "logic") if draft.fuel > 0 else "position"
    draft.fuel -= 1
    if kind == "position":
        return indices.position_mask(draft, shape)
    if kind == "logic":
        op = draft.pick("arith.andi", "arith.ori", "arith.xori")
        return draft.apply(op, condition(draft, shape, for_memory), condition(draft, shape, for_memory))
    scalar = draft.pick(*(FLOATS if kind == "float" else INTEGERS))
    a, b = value(draft, scalar, shape), value(draft, scalar, shape)
    if kind == "float":
        return draft.compare(draft.pick("olt", "oge", "oeq", "une", "ogt"), a, b)
    if for_memory:
        # Data may overflow, which the arithmetic behind a mask is taken not to do.
        a, b = draft.with_constant("arith.andi", a, 7), draft.with_constant("arith.andi", b, 7)
    return draft.compare(draft.pick("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "uge"), a, b)


def arithmetic(draft: Draft, a: Val, b: Val) -> Val:
    if is_float(a.scalar):
        op = draft.pick("addf", "addf", "subf", "mulf", "maxnumf", "minimumf")
        bound = {"mulf": a.bound * b.bound}.get(op, a.bound + b.bound)
        return draft.apply(f"arith.{op}", a, b, bound=bound if bound <= 256 else inf)
    op = draft.pick(*_INTEGER_OPS)
    if op[:3] in ("div", "rem"):
        variable = draft.chance(0.4)
        b = (
            draft.with_constant("arith.andi", b, 15)
            if variable
            else draft.constant(draft.pick(2, 3, 8, -4), a.scalar, a.shape)
        )
        b = draft.with_constant("arith.ori", b, 1) if variable else b
    elif op[:2] == "sh":
        b = draft.with_constant("arith.andi", b, BITS[a.scalar] - 1)
    return draft.apply(f"arith.{op}", a, b)


@maker(12)
def _binary(draft: Draft, scalar: str, shape: Shape) -> Val:
    return arithmetic(draft, value(draft, scalar, shape), value(draft, scalar, shape))


@maker(2)
def _unary(draft: Draft, scalar: str, shape: Shape) -> Val:
    x = value(draft, scalar, shape)
    if not is_float(scalar):
        return draft.apply("math.absi", x)
    if scalar == "f32" and draft.chance(0.4):
        return draft.apply(draft.pick("math.exp", "math.exp2"), small(draft, x))
    return draft.apply(draft.pick("arith.negf", "math.absf"), x, bound=x.bound)


@maker(3)
def _select(draft: Draft, scalar: str, shape: Shape) -> Val:
    choice = value(draft, "i1", draft.pick(shape, shape, ()))
    return draft.select(choice, value(draft, scalar, shape), value(draft, scalar, shape))


@maker(5)
def _cast(draft: Draft, scalar: str, shape: Shape) -> Val | None:
    source = draft.pick("i1", *INTEGERS, *FLOATS)
    if BITS[source] == BITS[scalar] and is_float(source) == is_float(scalar):
        return None
    x, widens = value(draft, source, shape), BITS[source] < BITS[scalar]
    if is_float(source) and is_float(scalar):
        return draft.cast("extf" if widens else "truncf", x, scalar, x.bound)
    if is_float(source):
        return draft.cast("fptosi", small(draft, x, 100), scalar)
    if source == "i1":
        return draft.cast("uitofp" if is_float(scalar) else "extui", x, scalar, 1)
    if is_float(scalar):
        return draft.cast("sitofp", draft.with_constant("arith.remsi", x, 5), scalar, 4)
    return draft.cast(draft.pick("extsi", "extui") if widens else "trunci", x, scalar)


@maker(5)
def _broadcast(draft: Draft, scalar: str, shape: Shape) -> Val | None:
    if not shape:
        return None
    if len(shape) == 1 or draft.chance(0.2):
        return draft.splat(value(draft, scalar, ()), shape)
    axis = draft.random.randrange(len(shape))
    return draft.along(value(draft, scalar, (shape[axis],)), axis, shape)


@maker(3)
def _transpose(draft: Draft, scalar: str, shape: Shape) -> Val | None:
    if len(shape) < 2:
        return None
    order = [1, 0] if len(shape) == 2 else draft.random.sample(range(len(shape)), len(shape))
    x = value(draft, scalar, tuple(shape[order.index(d)] for d in range(len(shape))))
    return draft.view("trans", x, shape, f" {{order = array<i32: {str(order)[1:-1]}>}}")


@maker(3)
def _reshape(draft: Draft, scalar: str, shape: Shape) -> Val | None:
    if (size := prod(shape)) < 4:
        return None
    first = 1 << draft.random.randrange(size.bit_length())
    source = draft.pick((size,), (first, size // first), (2, size // 4, 2))
    return draft.view("reshape", value(draft, scalar, source), shape)


@maker(2)
def _join_or_split(draft: Draft, scalar: str, shape: Shape) -> Val | None:
    if prod(shape) * 2 > _MAX_ELEMENTS or not 0 < len(shape) < 3:
        return None
    *outer, inner = shape
    if inner > 2 and draft.chance(0.5):
        half = (*outer, inner // 2)
        a, b = value(draft, scalar, half), value(draft, scalar, half)
        joined = draft.emit(f"tt.join {a}, {b} : {a.type} -> TYPE", scalar, (*half, 2), max(a.bound, b.bound))
        return draft.view("reshape", joined, shape)
    x = value(draft, scalar, (*shape, 2))
    halves = [draft.fresh(scalar, shape, x.bound) for _ in range(2)]
    draft.line(f"{names(halves)} = tt.split {x} : {x.type} -> {halves[0].type}")
    draft.values += halves
    return draft.pick(*halves)


def combining(
    draft: Draft, op: str, sources: list[Val], properties: str, shape: Shape, body: Callable[..., list[Val]]
) -> list[Val]:
    results = [draft.fresh(source.scalar, shape) for source in sources]
    scalars = [draft.fresh(source.scalar) for source in sources * 2]
    opening = f'{names(results)} = "tt.{op}"({names(sources)}) <{{{properties}}}> ({{'
    with draft.region(opening, f"}}) : ({types(sources)}) -> ({types(results)})"):
        draft.line(f"^bb0({', '.join(f'{x}: {x.scalar}' for x in scalars)}):")
        combined = body(*scalars)
        draft.line(f"tt.{op}.return {names(combined)} : {types(combined)}")
    return results


def combine_along(draft: Draft, op: str, x: Val, axis: int, combiner: str | None = None) -> Val:
    """A reduction or scan with one op in its body."""
    floats = ("maxnumf", "minnumf", *["addf"] * 3 * (x.scalar == "f32"))
    combiner = combiner or draft.pick(
        *(floats if is_float(x.scalar) else ("addi", "addi", "maxsi", "minui", "xori"))
    )
    x = small(draft, x, 64) if combiner == "addf" else x
    properties, shape = f"axis = {axis} : i32", (*x.shape[:axis], *x.shape[axis + 1 :])
    if op == "scan":
        properties, shape = f"{properties}, reverse = {draft.pick('false', 'false', 'true')}", x.shape
    [result] = combining(
        draft, op, [x], properties, shape, lambda a, b: [draft.apply(f"arith.{combiner}", a, b)]
    )
    return result._replace(bound=x.bound * (x.shape[axis] if combiner == "addf" else 1))


def wider(draft: Draft, shape: Shape) -> tuple[Shape, int]:
    """The shape with one more axis, and which that is."""
    axis = draft.random.randint(0, len(shape))
    extent = min(draft.pick(*draft.extents, 128), max(_MAX_ELEMENTS // prod(shape), 1))
    return (*shape[:axis], extent, *shape[axis:]), axis


@maker(6)
def _reduce(draft: Draft, scalar: str, shape: Shape) -> Val | None:
    if len(shape) > 2:
        return None
    source, axis = wider(draft, shape)
    return combine_along(draft, "reduce", value(draft, scalar, source), axis)


@maker(2)
def _argmax(draft: Draft, scalar: str, shape: Shape) -> Val | None:
    if scalar != "i32" or len(shape) > 2:
        return None
    source, axis = wider(draft, shape)
    x = small(draft, value(draft, "f32", source), 64)

    def larger(a: Val, i: Val, b: Val, j: Val) -> list[Val]:
        earlier_tie = draft.apply("arith.andi", draft.compare("oeq", a, b), draft.compare("slt", i, j))
        first = draft.apply("arith.ori", draft.compare("ogt", a, b), earlier_tie)
        return [draft.select(first, a, b), draft.select(first, i, j)]

    positions = draft.along(draft.range(source[axis]), axis, source)
    return combining(draft, "reduce", [x, positions], f"axis = {axis} : i32", shape, larger)[1]


@maker(2)
def _scan(draft: Draft, scalar: str, shape: Shape) -> Val | None:
    if not shape:
        return None
    return combine_along(draft, "scan", value(draft, scalar, shape), draft.random.randrange(len(shape)))


def fits_dot(scalar: str, shape: Shape) -> bool:
    return scalar in ("f32", "i32") and len(shape) == 2 and 16 <= min(shape) <= max(shape) <= 64


def dot(draft: Draft, c: Val) -> Val:
    """Adds a product to `c`."""
    source = "i8" if c.scalar == "i32" else draft.pick("f16", "f16", "f16", "bf16", "f32")
    depth = 32 if source == "i8" else draft.extents[2]
    a, b = (
        small(draft, (value if draft.chance(0.5) else loaded)(draft, source, shape))
        for shape in ((c.shape[0], depth), (depth, c.shape[1]))
    )
    precision = ", inputPrecision = tf32" * (source == "f32")
    text = f"tt.dot {a}, {b}, {c}{precision} : {a.type} * {b.type} -> TYPE"
    return draft.emit(text, c.scalar, c.shape, c.bound + depth * INPUT_BOUND**2)


@maker(10)
def _dot(draft: Draft, scalar: str, shape: Shape) -> Val | None:
    if not fits_dot(scalar, shape):
        return None
    return dot(
        draft,
        draft.constant(0, scalar, shape)
        if draft.chance(0.6)
        else small(draft, value(draft, scalar, shape), 64),
    )


@maker(2)
def _gather(draft: Draft, scalar: str, shape: Shape) -> Val | None:
    if not shape:
        return None
    axis, x = draft.random.randrange(len(shape)), value(draft, scalar, shape)
    chosen = draft.with_constant("arith.andi", value(draft, "i32", shape), shape[axis] - 1)
    return draft.emit(
        f"tt.gather {x}[{chosen}] {{axis = {axis} : i32}} : ({x.type}, {chosen.type}) -> TYPE",
        scalar,
        shape,
        x.bound,
    )


@maker(3)
def _dependent_load(draft: Draft, scalar: str, shape: Shape) -> Val:
    """Loads through addresses or under a mask that depend on data, or what the kernel has stored."""
    if draft.stores and draft.chance(0.3):
        return indices.load(draft, *indices.output_pointers(draft, scalar, shape, again=True), inf)
    offset = indices.Index(draft.with_constant("arith.andi", value(draft, "i32", shape), 63), 0, 63)
    pointers, mask = indices.input_pointers(draft, scalar, shape, offset if draft.chance(0.6) else None)
    return indices.load(
        draft, pointers, mask or condition(draft, shape, True), INPUT_BOUND if is_float(scalar) else inf
    )


@maker(2)
def _call(draft: Draft, scalar: str, shape: Shape) -> Val:
    arguments = [value(draft, scalar, shape) for _ in range(2)]
    a, b = parameters = [draft.fresh(scalar, shape) for _ in arguments]
    callee = draft.function(parameters, lambda: arithmetic(draft, arithmetic(draft, a, b), draft.pick(a, b)))
    return draft.emit(
        f"tt.call {callee}({names(arguments)}) : ({types(arguments)}) -> {spell(scalar, shape)}",
        scalar,
        shape,
    )
