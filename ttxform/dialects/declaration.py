"""xDSL's `Dialect`, for a dialect whose classes register themselves as they are defined."""

from collections.abc import Iterator

from xdsl.ir import Attribute, Dialect, Operation

from ttxform.dialects.registry import DIALECTS, load_dialect
from ttxform.ir.attribute import ATTRIBUTE_CLASSES
from ttxform.ir.op import OP_CLASSES


class OwnDialect(Dialect):
    """The ops, types and attributes with this prefix. They are listed on demand, so declaring it is free."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        DIALECTS[name] = self

    @property
    def operations(self) -> Iterator[type[Operation]]:
        load_dialect(self.name)
        return iter([kind for name, kind in OP_CLASSES.items() if name.startswith(f"{self.name}.")])

    @property
    def attributes(self) -> Iterator[type[Attribute]]:
        """Classes through which xDSL's parser builds ours: it takes only its own two kinds of attribute."""
        from ttxform.dialects.stand_ins import stand_in

        load_dialect(self.name)
        return iter([stand_in(k) for k in ATTRIBUTE_CLASSES.values() if k.name.startswith(f"{self.name}.")])
