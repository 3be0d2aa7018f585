"""Cache hints: one attribute since 3.9, two integers with keywords of their own before."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xdsl.ir import Attribute

from ttxform.dialects.tt.types import CACHE_MODIFIERS, EVICTION_POLICIES, CachePolicy
from ttxform.ir.op import Op, require
from ttxform.ir.properties import EnumProperty, attr_prop
from ttxform.ir.types import i32
from ttxform.releases import Inexpressible, Release, Spelling

if TYPE_CHECKING:
    from ttxform.ir.op_text import Parts, Reader, Writer

# By the name of the older property: its keyword, and its values in the order of `CachePolicy`'s fields.
_OLDER_HINTS = {
    "cache": ("cacheModifier", EnumProperty(CACHE_MODIFIERS, i32, "none")),
    "evict": ("evictionPolicy", EnumProperty(EVICTION_POLICIES, i32, "evict_normal")),
}
_NO_HINTS = CachePolicy()

CACHE_HINTS = "custom<hints>($cache, $evict)"
"""Where the older keywords stand in an op's `syntax`."""


def _take_older_hints(stored: dict[str, Attribute], reader: Reader) -> CachePolicy | None:
    reader.saw_spelling(Spelling.CACHE_POLICY.earlier)
    words = []
    for name, (_, field) in _OLDER_HINTS.items():
        value = stored.pop(name, None)
        require(value is None or field.allows(value), f"needs '{name}' to be {field.description}")
        words.append(field.default if value is None else field.unwrap(value))
    return None if (policy := CachePolicy(*words)) is _NO_HINTS else policy


def verify_cache_policy(policy: Attribute | None, stores: bool) -> None:
    if policy is not None:
        modifier = getattr(policy, "cache_modifier", None)
        require(modifier, f"needs a cache policy, not {policy}")
        access, unsupported = ("store", ("ca", "cv")) if stores else ("load", ("wb", "wt"))
        require(modifier not in unsupported, f"cannot {access} with the cache modifier '{modifier}'")


class CacheHintedOp(Op):
    cachePolicy: Attribute | None = attr_prop(default=None)
    older_properties = tuple(_OLDER_HINTS)

    @classmethod
    def read_hints(cls, reader: Reader, parts: Parts) -> None:
        stored: dict[str, Attribute] = {}
        while reader.at(("cacheModifier", "evictionPolicy")):
            name = "cache" if reader.at("c") else "evict"
            keyword, field = _OLDER_HINTS[name]
            require(name not in stored, f"has '{keyword}' twice")
            reader.expect_keyword(keyword)
            reader.expect("=")
            stored[name] = field.read(reader)
        if stored and (policy := _take_older_hints(stored, reader)):
            parts.attributes["cachePolicy"] = policy

    def write_hints(self, writer: Writer) -> str:
        if writer.release.has(Spelling.CACHE_POLICY) or self.cachePolicy is None:
            return ""
        stored = self.properties_in(writer.release)
        words = [(*_OLDER_HINTS[name], stored[name]) for name in self.older_properties]
        return "".join(
            f" {keyword} = {field.unwrap(value)}"
            for keyword, field, value in words
            if value != field.default_attribute
        )

    def modernize(self, reader: Reader) -> None:
        if "cache" in self.properties or "evict" in self.properties:
            self.cachePolicy = _take_older_hints(self.properties, reader) or self.cachePolicy

    def properties_in(self, release: Release) -> dict[str, Attribute]:
        if release.has(Spelling.CACHE_POLICY):
            return self.properties
        properties = dict(self.properties)
        policy = properties.pop("cachePolicy", _NO_HINTS)
        if not isinstance(policy, CachePolicy):
            raise Inexpressible(f"the cache policy {policy}")
        words = dict(zip(_OLDER_HINTS, policy.field_values()))
        return properties | {name: _OLDER_HINTS[name][1].wrap(words[name]) for name in self.older_properties}
