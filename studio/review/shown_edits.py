"""What the `inbox` command last showed of the outside edits, which an agent may alter before the verdict comes."""

import hashlib
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import AwareDatetime, Field

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.review.sources.uncommitted_edits import Outside
from studio.review.store import Store
from studio.review.verdicts import Ruling
from studio.workspace import Snapshot, presence
from studio.workspace.records import Decision
from studio.workspace.stored import Stored, now

_LOOK_AGAIN = "Nothing was decided. Run “inbox” and look again."


class ShownEdits(Stored):
    shown: AwareDatetime = Field(default_factory=now)
    changes: dict[int, str] = Field(default_factory=dict)  # Their ids, by number.
    records: tuple[str, ...] = ()  # The ids of the log records that were shown with them.
    files: dict[str, str] = Field(default_factory=dict)  # A digest of each edited file.

    def is_settled(self, outside: Outside, decisions: Iterable[Decision]) -> bool:
        """All of it has been decided, here or in the window, or committed with git."""
        later = (part for decision in decisions if decision.decided >= self.shown for part in decision.proposals)
        decided = {each.change.id for part in later for each in part.changes}
        return decided >= set(self.changes.values()) or self.files == _digests(outside.base, self.files)

    def changes_under(self, numbers: Collection[int], outside: Outside) -> list[Change]:
        pending = {change.id: change for change in outside.changes}
        for number in sorted(numbers):
            if number not in self.changes:
                raise StudioError(f"“inbox” showed no change {number} of outside. {_LOOK_AGAIN}")
            if self.changes[number] not in pending:
                raise StudioError(f"Change {number} of outside is not pending as “inbox” showed it. {_LOOK_AGAIN}")
        return [pending[self.changes[number]] for number in numbers]

    def refuse_unseen(self, ruling: Ruling, outside: Outside) -> None:
        """That includes what a change takes along. Spacing holds no text, and shifts as its neighbours are decided."""
        seen = {*self.changes.values(), *self.records}
        records = outside.records_of(ruling.decided_ids)
        for change in (*ruling.approved, *ruling.rejected, *records):
            if change.id not in seen and change.kind != "spacing":
                raise StudioError(f"{change.path} has an edit that “inbox” did not show. {_LOOK_AGAIN}")


class ShownEditsStore:
    """A terminal's is kept apart from a script's, so an agent that lists the inbox cannot look for a person."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._own = presence.of_this_process()

    def keep(self, outside: Outside) -> None:
        listing = ShownEdits(
            changes={change.number: change.id for change in outside.changes},
            records=tuple(record.id for record, _ in outside.records),
            files=_digests(outside.work, {path for change in outside.changes for path in change.paths}),
        )
        self._store.write({self._file(self._own): listing.dump() if outside.changes else None})

    def binding(
        self, outside: Outside, numbered: bool, decisions: Callable[[], Iterable[Decision]]
    ) -> ShownEdits | None:
        """The listing that a verdict refers to, if there is one. Numbers may have been read anywhere."""
        other = presence.UNATTENDED if self._own == presence.TERMINAL else presence.TERMINAL
        listing = self._load(self._own)
        if listing and numbered:
            return listing
        listing = self._load(other) if numbered else listing
        return listing if listing and not listing.is_settled(outside, decisions()) else None

    def _load(self, via: str) -> ShownEdits | None:
        with suppress(FileNotFoundError):
            return ShownEdits.load(str(self._file(via)), self._file(via).read_bytes())
        return None

    def _file(self, via: str) -> Path:
        return self._store.numbers_file.with_name(f"shown-{via}.json")


def _digests(snapshot: Snapshot, paths: Iterable[str]) -> dict[str, str]:
    return {path: hashlib.sha256(snapshot.read(path) or b"").hexdigest() for path in paths}
