"""Conversions between xDSL's builtin attributes and those that replace them here."""

from collections.abc import Callable
from typing import Any

from xdsl.dialects import builtin
from xdsl.ir import Attribute, Operation
from xdsl.irdl import IRDLOperation

from ttxform.ir.constants import DenseAttr, FloatBits, IntArray, dense, number_attr, to_unsigned, wrap
from ttxform.ir.locations import UNKNOWN, CallSiteLoc, FileLoc, FusedLoc, NameLoc
from ttxform.ir.types import FunctionType, TensorType, is_float, is_int


def own_attribute(given: Any) -> Any:
    """Our form of a type, attribute or location that may have been built with xDSL's class."""
    convert = _TO_OURS.get(type(given))
    return given if convert is None else convert(given)


def xdsl_attribute(given: Any) -> Any:
    """xDSL's form of a constant or function type, which is what an IRDL op declares."""
    convert = _TO_XDSL.get(type(given))
    return given if convert is None else convert(given)


def adopt_parts(op: Operation) -> None:
    """Gives our form to the op's location, and to the types of its results and block arguments."""
    op.location = own_attribute(op.location)
    for result in op.results:
        result._type = own_attribute(result._type)
    for region in op.regions:
        for block in region.blocks:
            for argument in block.args:
                argument._type, argument.location = map(own_attribute, (argument._type, argument.location))


def settle(op: Operation) -> None:
    """Converts a foreign op's attributes: what it declares to xDSL's form, and all else to ours."""
    adopt_parts(op)
    declared = op.get_irdl_definition().attributes if isinstance(op, IRDLOperation) else ()
    op.properties = {name: xdsl_attribute(given) for name, given in op.properties.items()}
    for name, given in op.attributes.items():
        op.attributes[name] = (xdsl_attribute if name in declared else own_attribute)(given)


def resume_parser(parser: Any, offset: int) -> None:
    """Moves an xDSL parser to `offset` in its text."""
    parser._resume_from(min(offset, parser.lexer.input.len))


def _own_all(given: Any) -> tuple[Any, ...]:
    return tuple(map(own_attribute, given))


def _own_or(absent: Any, given: Attribute) -> Any:
    return absent if isinstance(given, builtin.NoneAttr) else own_attribute(given)


def _own_dense(given: Any) -> Attribute:
    scalar, data = given.get_element_type(), given.data.data
    if type(tensor := own_attribute(given.type)) is not TensorType:
        return given
    size = scalar.compile_time_size
    bits = [int.from_bytes(data[start : start + size], "little") for start in range(0, len(data), size)]
    return dense(tensor, bits if is_float(scalar) else [wrap(raw, scalar) for raw in bits])


def _xdsl_dense(given: Any) -> Attribute:
    size = given.type.element_type.compile_time_size
    data = b"".join(to_unsigned(raw, 8 * size).to_bytes(size, "little") for raw in given.raw)
    data *= given.type.size if given.is_splat else 1
    return builtin.DenseIntOrFPElementsAttr(given.type, builtin.BytesAttr(data))


def _own_array(given: Any) -> Attribute:
    return IntArray(tuple(given.get_values()), given.elt_type) if is_int(given.elt_type) else given


def _containers(convert: Callable[[Any], Any]) -> dict[type, Callable[[Any], Any]]:
    return {
        builtin.ArrayAttr: lambda a: builtin.ArrayAttr(map(convert, a.data)),
        builtin.DictionaryAttr: lambda a: builtin.DictionaryAttr({k: convert(v) for k, v in a.data.items()}),
    }


_TO_OURS = _containers(own_attribute) | {
    builtin.TensorType: lambda a: TensorType(a.element_type, a.get_shape(), _own_or(None, a.encoding)),
    builtin.FunctionType: lambda a: FunctionType(_own_all(a.inputs), _own_all(a.outputs)),
    builtin.FloatAttr: lambda a: number_attr(a.type, a.value.data),
    builtin.DenseIntOrFPElementsAttr: _own_dense,
    builtin.DenseArrayBase: _own_array,
    builtin.UnknownLoc: lambda _: UNKNOWN,
    builtin.FileLineColLoc: lambda a: FileLoc(a.filename.data, a.line.data, a.column.data),
    builtin.NameLoc: lambda a: NameLoc(a.desc.data, _own_or(UNKNOWN, a.location)),
    builtin.CallSiteLoc: lambda a: CallSiteLoc(*_own_all(a.parameters)),
    builtin.FusedLoc: lambda a: FusedLoc(_own_all(a.locations), _own_or(None, a.metadata)),
}
_TO_XDSL = _containers(xdsl_attribute) | {
    FunctionType: lambda a: builtin.FunctionType.from_lists(a.inputs, a.outputs),
    FloatBits: lambda a: builtin.FloatAttr(a.value, a.type),
    DenseAttr: _xdsl_dense,
    IntArray: lambda a: builtin.DenseArrayBase.from_list(a.element_type, a.values),
}
