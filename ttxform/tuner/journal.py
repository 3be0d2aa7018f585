"""What has been measured so far, a line at a time, so that an interrupted run can go on from there."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ttxform.errors import TtxformError
from ttxform.pipeline.tuned_file import parse_variant
from ttxform.tuner.builder import Offer
from ttxform.tuner.search import Attempt, Result, Search


class Journal:
    def __init__(self, path: Path, setting: str) -> None:
        """Lines that were written under another `setting`, such as another card, are passed over."""
        self.path, self._setting = path, setting
        self._keys: dict[Search, str] = {}

    def resume(self, searches: Sequence[Search]) -> int:
        """Gives the searches their earlier results, and counts those."""
        self._keys = {search: f"{self._setting}-{search.subject.key()}" for search in searches}
        by_key = {key: search for search, key in self._keys.items()}
        with open(self.path, "a+", encoding="utf-8", errors="replace") as file:
            file.seek(0)
            for line in file:
                # The last line may be cut short.
                with suppress(ValueError, LookupError, TypeError, AttributeError, TtxformError):
                    entry = json.loads(line)
                    search, (build, *rest) = by_key[entry.pop("key")], entry.pop("attempt")
                    offers = [Offer(*offer) for offer in entry.pop("offers")]
                    search.record(Result(Attempt(parse_variant(build), *rest), offers=offers, **entry))
        return sum(len(search.results) for search in searches)

    def add(self, search: Search, result: Result) -> None:
        variant, *rest = result.attempt
        entry = vars(result) | {"key": self._keys[search], "attempt": [variant.as_json(), *rest]}
        with open(self.path, "a", encoding="utf-8") as file:
            file.write(f"\n{json.dumps(entry)}")

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
