"""The Triton releases whose IR is read and written."""

from enum import IntEnum

from ttxform.errors import TtxformError


class Release(IntEnum):
    V3_6 = 36
    V3_7 = 37
    V3_8 = 38
    V3_9 = 39

    def __str__(self) -> str:
        return f"{self // 10}.{self % 10}"

    @property
    def has_relaxed_layout_rules(self) -> bool:
        """A broadcast may change its encoding, and registers that reach past a tensor do not count."""
        return self >= Release.V3_9

    @property
    def compiles_negation(self) -> bool:
        return self >= Release.V3_8

    @staticmethod
    def parse(version: str) -> "Release":
        """The release of a version such as `3.7` or `3.7.1`."""
        for release in Release:
            if version.split(".")[:2] == str(release).split("."):
                return release
        raise TtxformError(f"Triton {version} is not supported: ttxform knows {OLDEST} to {NEWEST}")


class Inexpressible(Exception):
    """Says what the release being written has no spelling for. The writer adds the op and its place."""


OLDEST = min(Release)
NEWEST = max(Release)
