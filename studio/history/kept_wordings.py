"""What each commit wrote and took out, kept between runs. Finding that for a whole history takes seconds."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from studio.history.events import Difference, Event
from studio.result_cache import ResultCache, program_version

_WORTH_KEEPING = 50  # Commits.


class KeptWordings:
    def __init__(self, folder: Path) -> None:
        self._cache = ResultCache("wordings", (str(folder), program_version()))
        self._has_grown = False

    @cached_property
    def _known(self) -> dict[Hashable, list[Difference]]:
        return self._cache.read() or {}

    def of(self, key: Hashable, read: Callable[[], list[Event]]) -> list[Difference]:
        """The differences of the events that `read` gives, without their entries. `key` is all that they rest on."""
        if key not in self._known:
            self._known[key] = [replace(event.difference, old=None, new=None) for event in read()]
            self._has_grown = True
        return self._known[key]

    def save(self) -> None:
        if self._has_grown and len(self._known) >= _WORTH_KEEPING:
            self._has_grown = False
            self._cache.write(dict(self._known))
