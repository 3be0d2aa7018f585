"""Which functions an op refers to, and the order in which functions call each other."""

from collections.abc import Iterable, Mapping, Sequence

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, SymbolRefAttr
from xdsl.ir import Attribute, Operation


def symbols_named_by(ops: Iterable[Operation]) -> list[str]:
    """The symbols that `ops` name, once for each mention, in any attribute and not only as callees."""
    pending: list[Attribute] = []
    for op in ops:
        pending += op.properties.values()
        pending += op.attributes.values()
    names: list[str] = []
    for attribute in pending:
        if type(attribute) is SymbolRefAttr:
            names.append(attribute.root_reference.data)
        elif type(attribute) is ArrayAttr:
            pending += attribute.data
        elif type(attribute) is DictionaryAttr:
            pending += attribute.data.values()
    return names


def callees_first(callees: Mapping[str, Sequence[str]]) -> list[list[str]]:
    """Groups of functions that call each other, each after the groups that it calls. After Tarjan.

    >>> callees_first({"main": ["even"], "even": ["odd"], "odd": ["even", "leaf"], "leaf": []})
    [['leaf'], ['even', 'odd'], ['main']]
    """
    groups: list[list[str]] = []
    open_names: list[str] = []
    # The earliest open function that each one reaches; past all of them once its group is closed.
    earliest: dict[str, int] = {}
    for root in callees:
        path = [] if root in earliest else [(root, 0, iter(callees[root]))]
        while path:
            name, position, remaining = path[-1]
            if name not in earliest:
                earliest[name] = position
                open_names.append(name)
            if (callee := next((other for other in remaining if other not in earliest), None)) is not None:
                path.append((callee, len(open_names), iter(callees[callee])))
                continue
            path.pop()
            earliest[name] = min(earliest[other] for other in (name, *callees[name]))
            if earliest[name] == position:
                groups.append(open_names[position:])
                del open_names[position:]
                earliest.update(dict.fromkeys(groups[-1], len(callees)))
    return groups
