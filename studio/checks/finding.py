"""What a check noticed, with its evidence and the changes that would mend it, or as a warning on a change."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Literal, NamedTuple

from studio.knowledge.change import Change
from studio.knowledge.entry import Locator, digest_of
from studio.wording import shortened

Severity = Literal["error", "warning", "hint"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "hint")
ABOUT_TRUTH = ("drift", "missing-file", "vanished-name", "dead-command", "reported-wrong")


class Evidence(NamedTuple):
    """A caption and a quotation. With a `path`, it is another piece of knowledge that can be opened."""

    label: str
    text: str = ""
    path: str = ""
    locator: Locator | None = None


@dataclass(frozen=True, slots=True)
class Fix:
    label: str
    changes: tuple[Change, ...]


@dataclass(frozen=True, slots=True)
class Related:
    """Another entry that a finding is about, or without a locator another file."""

    path: str
    line: int
    locator: Locator | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    severity: Severity
    agent: str
    path: str
    line: int
    title: str
    message: str
    locator: Locator | None = None  # None when it is about a whole file.
    basis: str = ""  # What it rests on besides the entry's own text.
    weight: float = 0.0  # From 0 to 1, among findings of its severity.
    evidence: tuple[Evidence, ...] = ()
    fixes: tuple[Fix, ...] = ()
    related: tuple[Related, ...] = ()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Twice as quick to unpickle as a frozen dataclass's own way, and there can be 50,000."""
        return Finding, _fields_of(self)

    @property
    def key(self) -> str:
        """Stays the same until the entry or the evidence changes. "Still true" marks store it."""
        about = self.locator.digest if self.locator else self.path
        return digest_of(f"{self.rule}\0{self.agent}\0{about}\0{self.basis}")

    @property
    def rank(self) -> tuple[int, float]:
        """Sorts the most important first."""
        return SEVERITIES.index(self.severity), -self.weight


_fields_of = attrgetter(*Finding.__match_args__)


@dataclass(frozen=True)
class Notice:
    """A warning on a pending change."""

    rule: str
    message: str
    blocks: bool = False  # Until a person edits the change or overrides it.
    match: str = ""  # The text that it repeats or contradicts, to compare with.
    is_advice: bool = False  # On style alone, so it holds back no approval.


def brief(text: str, length: int = 90) -> str:
    return shortened(" ".join(text[: 4 * length].split()), length)
