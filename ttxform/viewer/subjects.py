"""What the user asks to see: an encoding on a type, or a value in a file."""

from collections.abc import Callable
from dataclasses import replace

from xdsl.ir import Attribute, SSAValue

from ttxform.dialects import ttg
from ttxform.dialects.encodings import (
    AMDMfmaEncoding,
    AMDRotatingSharedEncoding,
    AMDWmmaEncoding,
    DistributedEncoding,
    Encoding,
    PaddedSharedEncoding,
)
from ttxform.dialects.reader import DialectReader
from ttxform.dialects.threads import target_of
from ttxform.errors import Source, TtxformError, suggest
from ttxform.ir.types import TensorType, bit_width
from ttxform.limits import MAX_TENSOR_ELEMENTS
from ttxform.syntax.reader import Reader
from ttxform.syntax.verify import verify
from ttxform.targets import Target, parse_target
from ttxform.viewer.placement import Placement


class NamedValues(Reader):
    """Reads a file, and remembers its aliases and the names of its values."""

    def __init__(self, source: Source) -> None:
        super().__init__(source, allow_unregistered=True)
        self.definitions: dict[str, list[tuple[int, SSAValue]]] = {}
        self.root = self.module()
        verify(self.root)

    def _define_value(self, name: str, value: SSAValue, offset: int) -> None:
        super()._define_value(name, value, offset)
        self.definitions.setdefault(name, []).append((offset, value))

    def find(self, text: str) -> SSAValue:
        """`%name`, or `%name:LINE` where several values have that name."""
        name, _, line = text.partition(":")
        name = name.removesuffix("#0")
        if name not in self.definitions:
            raise TtxformError(f"{self.source.name} has no value '{name}'{suggest(name, self.definitions)}")
        by_line = {str(self.source.position(offset).line): value for offset, value in self.definitions[name]}
        if line in by_line or (not line and len(by_line) == 1):
            return by_line[line or next(iter(by_line))]
        raise TtxformError(f"say which '{name}' is meant: {', '.join(f'{name}:{at}' for at in by_line)}")


def _read(
    label: str, text: str, file: NamedValues | None, part: Callable[[DialectReader], Attribute]
) -> Attribute:
    reader = DialectReader(Source(f"<{label}>", text))
    if file:
        reader.adopt_aliases(file)
    read = part(reader)
    if not reader.at_end:
        reader.fail_expecting(f"the end of the {label}")
    return read


def read_encoding(text: str, file: NamedValues | None) -> Encoding:
    """Parses an encoding. The `#alias = ` of a pasted line may stay."""
    head, equals, tail = text.partition("=")
    read = _read("encoding", tail if equals and "<" not in head else text, file, DialectReader.attribute)
    if not isinstance(read, Encoding):
        raise TtxformError(f"{read} is not an encoding")
    return read


def read_type(text: str, file: NamedValues | None) -> Attribute:
    """`64x32xf16` is short for `tensor<64x32xf16>`."""
    return _read("type", f"tensor<{text}>" if text[:1].isdigit() else text, file, DialectReader.type)


def _likely_target(encoding: Attribute) -> Target:
    while parent := getattr(encoding, "parent", None):
        encoding = parent
    if isinstance(encoding, AMDWmmaEncoding):
        return parse_target({1: "hip:gfx1100", 2: "hip:gfx1200", 3: "hip:gfx1250"}[encoding.version])
    if isinstance(encoding, AMDMfmaEncoding) and encoding.version == 4:
        return parse_target("hip:gfx950")
    is_amd = isinstance(encoding, (AMDRotatingSharedEncoding, PaddedSharedEncoding))
    is_wide = isinstance(encoding, DistributedEncoding) and encoding.num_lanes == 64
    return parse_target("hip:gfx942" if is_amd or is_wide else "cuda:90")


def place(of: Attribute, encoding: Attribute | None, target: Target | None) -> Placement:
    """A tensor or memdesc type, under `encoding` or its own. A view is shown as its whole allocation."""
    if not isinstance(of, (TensorType, ttg.MemDescType)):
        raise TtxformError(f"{of} has no layout: it is neither a tensor nor a memdesc")
    encoding = encoding or of.encoding
    if not isinstance(encoding, Encoding):
        raise TtxformError(f"{of} has no encoding; TTIR gets them from --convert-triton-to-tritongpu")
    dims = of.dims if isinstance(of, TensorType) else of.alloc_shape[-encoding.rank :]
    if not 0 < TensorType(of.element_type, dims).size <= MAX_TENSOR_ELEMENTS or not dims:
        raise TtxformError(
            f"a layout is shown for 1 to {MAX_TENSOR_ELEMENTS:,} elements, in one dimension or more"
        )
    shape = encoding.linear_layout(dims).shape
    element = of.element_type
    return Placement(encoding, shape, str(element), bit_width(element), target or _likely_target(encoding))


def _moved_from(value: SSAValue) -> Attribute | None:
    """The type that a conversion, a load from shared memory or an allocation takes its data from."""
    op = value.owner
    moves = isinstance(op, (ttg.ConvertLayoutOp, ttg.LocalLoadOp, ttg.LocalAllocOp))
    return op.operands[0].type if moves and op.operands else None


def resolve(
    first: str,
    second: str | None,
    other: str | None,
    path: str | None,
    target_name: str | None,
    load: Callable[[str], Source],
) -> tuple[Placement, tuple[Placement, Placement] | None]:
    """The layout that the command's words name, and the two ends of a move to price, if any.

    `load` gives the IR that a word names.
    """
    names_value = second is not None and second.startswith("%")
    path = first if names_value else path
    file = NamedValues(load(path)) if path else None
    target = parse_target(target_name) if target_name else file and target_of(file.root)
    origin = encoding = None
    if file and second and names_value:
        value = file.find(second)
        of, origin = value.type, _moved_from(value)
    elif second is not None:
        encoding, of = read_encoding(first, file), read_type(second, file)
    elif first.startswith(("tensor<", "!")):
        of = read_type(first, file)
    else:
        raise TtxformError(
            "expected an encoding and a type, a type with its encoding, or a file and a %value"
        )

    shown = place(of, encoding, target)
    if other is not None:
        ends = shown, replace(shown, encoding=read_encoding(other, file))
    elif origin is not None:
        ends = place(origin, None, target), shown
    else:
        return shown, None
    # A tensor's encoding tells more about the hardware than a buffer's.
    target = target or _likely_target(min(ends, key=lambda end: end.kind != "distributed").encoding)
    return replace(shown, target=target), (replace(ends[0], target=target), replace(ends[1], target=target))
