"""What history is told in: a difference between two versions, and an event, which is one with its commit and reason."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from studio.knowledge.entry import Entry
from studio.knowledge.entry_labels import plain_title
from studio.knowledge.layouts.expert import iteration_path
from studio.knowledge.paths import folder_of, in_words, label_of, name_of
from studio.repository.log import Commit
from studio.wording import day_and_year
from studio.workspace import presence
from studio.workspace.records import ORIGINS

Kind = Literal["added", "edited", "moved", "removed", "restored"]
# "text" is what stands around a file's entries, and "link" is an expert's `current`.
Part = Literal["entry", "file", "text", "link"]
UNREVIEWED = "git"
ORIGIN_LABELS = {**ORIGINS, "outside": "Outside edit", "log": "Learning log", UNREVIEWED: "Plain commit"}


@dataclass(frozen=True)
class Difference:
    kind: Kind
    part: Part
    path: str  # Where it is afterwards, or where it was removed from.
    source: str  # Where it was before.
    before: str = ""
    after: str = ""
    old: Entry | None = None
    new: Entry | None = None
    with_file: bool = False  # Its whole file was renamed, or copied into a new iteration.

    @property
    def title(self) -> str:
        entry = self.new or self.old
        return entry.title if entry else ""

    @property
    def label(self) -> str:
        """The title without its Markdown."""
        return plain_title(self.title)

    @property
    def carried(self) -> bool:
        """Whether it went from one iteration into another, which leaves the original where it was."""
        was, now = iteration_path(self.source), iteration_path(self.path)
        return bool(was and now and was.root == now.root and was.number != now.number)

    @property
    def copied(self) -> bool:
        """Carried into the same file of another iteration."""
        return self.carried and label_of(self.source) == label_of(self.path)

    @property
    def only_went_along(self) -> bool:
        """An unchanged entry in a file that moved, or an unchanged file in an iteration that was copied."""
        return self.with_file and self.before == self.after and (self.part == "entry" or self.carried)

    @property
    def where(self) -> tuple[str, ...]:
        """In words: the document, then the group or the entry."""
        entry = self.new or self.old
        if entry is None:
            return (label_of(self.path), "Text around the entries") if self.part == "text" else (label_of(self.path),)
        group = in_words(entry.group.replace(".", " › ")) if entry.kind in ("item", "field") else entry.group
        return tuple(filter(None, (label_of(self.path), self.label if entry.kind == "section" else plain_title(group))))

    @property
    def headline(self) -> str:
        if self.part == "link":
            return f"Made {in_words(self.after.strip('./')).lower()} current" if self.after else "Removed the link"
        if self.kind == "edited" and self.part != "entry":
            return "Changed"
        if self.kind == "edited":
            return "Retitled" if self._only_retitled() else "Reworded"
        if self.kind != "moved":
            return self.kind.capitalize()
        if self.copied and (place := iteration_path(self.source)):
            return f"Carried from iteration {place.number}"
        if self.with_file and self.part == "entry":
            moved = "Moved with its file"
        elif self.source == self.path and self.old:
            moved = f"Moved from {in_words(self.old.group) or 'the top'}"
        elif self.carried or folder_of(self.source) == folder_of(self.path):
            moved = f"{'Renamed' if self.with_file else 'Moved'} from {label_of(self.source)}"
        else:
            moved = f"Moved from {self.source if self.with_file else name_of(folder_of(self.source)) or self.source}"
        return moved if self.before == self.after or self._only_retitled() else f"{moved} and reworded"

    def _only_retitled(self) -> bool:
        sections = self.old and self.new and self.old.kind == self.new.kind == "section"
        return bool(sections) and self.before.partition("\n")[2] == self.after.partition("\n")[2]


@dataclass(frozen=True)
class Reason:
    """What a decision record or the learning log says. Plain git says none of it."""

    reasoning: str = ""
    origin: str = UNREVIEWED  # A key of ORIGIN_LABELS.
    trigger: str = ""
    query: str = ""
    model: str = ""
    reviewer: str = ""
    via: str = ""
    reviewed: datetime | None = None  # When, if that was not in making the commit.
    is_starting_point: bool = False

    @property
    def approval(self) -> str:
        """Who approved it and how. An unattended command only borrows the name of whoever git is set up for."""
        on = f" on {day_and_year(self.reviewed.astimezone())}" if self.reviewed else ""
        if self.is_starting_point:
            return f"accepted as the starting point by {self.reviewer}{on}"
        if self.via == presence.UNATTENDED:
            return f"approved unattended, in the name of {self.reviewer}{on}"
        how = presence.IN_WORDS.get(self.via, "")
        return f"approved by {self.reviewer}{on} {how}".strip() if self.reviewer else ""

    @property
    def origin_label(self) -> str:
        return ORIGIN_LABELS.get(self.origin, in_words(self.origin))


@dataclass(frozen=True)
class Event:
    commit: Commit
    difference: Difference
    reason: Reason = Reason()
    at_boundary: bool = False  # A shallow clone begins here, so the entry may be older.

    @property
    def headline(self) -> str:
        return "Already there" if self.at_boundary and self.difference.kind == "added" else self.difference.headline

    @property
    def explanation(self) -> str:
        """What its commit's author wrote below the subject. The studio's own list is about other changes too."""
        return "" if only_lists_changes(self.commit) else self.commit.body

    @property
    def can_be_undone(self) -> bool:
        """`current` moves by promotion alone."""
        return not (self.difference.only_went_along or self.at_boundary or self.difference.part == "link")


@dataclass(frozen=True)
class Timeline:
    events: tuple[Event, ...] = ()  # Newest first.
    stops_at: Commit | None = None  # Where a shallow clone cuts it off.

    @property
    def note(self) -> str:
        return shallow_note(self.stops_at)


def only_lists_changes(commit: Commit) -> bool:
    """Whether its message is the one that the studio writes."""
    return commit.body.startswith("- ") and "\nReviewed-by: " in commit.body


def shallow_note(boundary: Commit | None) -> str:
    if boundary is None:
        return ""
    return (
        f"This is a shallow clone: history stops at commit {boundary.id[:7]} ({day_and_year(boundary.date)}). "
        "Run “git fetch --unshallow” to see what came before."
    )
