"""Proposals, the verdicts given so far, and the decisions that end them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import AwareDatetime, Field

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.knowledge.entry import digest_of
from studio.workspace.snapshot import Snapshot
from studio.workspace.stored import Record, Stored, new_id, now
from studio.workspace.trials import Trial

OUTSIDE, MY_EDITS = "outside", "my-edits"
REVIEW_PREFIX = "review-"
DECISIONS, SHARED_INBOX = ".studio/decisions", ".studio/inbox"
MAX_CHANGES, MAX_PROPOSAL_BYTES = 2000, 16 * 1024 * 1024
ID_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,79}$"
# "shared" is a colleague's proposal: what only a person may do needs the reviewer's explicit consent.
Rights = Literal["model", "person", "shared"]
ORIGINS = {
    "feedback": "Feedback",
    "benchmark": "Benchmark",
    "transcript": "Conversation",
    "reflection": "Reflection",
    "tidy": "Tidy",
    "verify": "Model check",
    "health": "Health",
    "lab": "Lab",
    "script": "Script",
    "agent": "Agent",
    "edits": "By hand",
    "outside": "Uncommitted",
    "undo": "Undo",
    "restore": "Restore",
    "iteration": "Iteration",
    "hook": "Commit hook",
    "branch": "Branch",
    "committed": "Catching up",
    "personal": "Personal note",
}


@dataclass(frozen=True)
class ProposalKind:
    """What follows from where a proposal's changes come from. It holds for the record of a decided one too."""

    in_files: bool = False  # The work tree has its changes already, so rejecting one discards text.
    committed: bool = False  # Its changes are in commits already, so rejecting one takes it out again.
    by_hand: bool = False  # A draft that its author is still adding to.
    reuses_id: bool = False  # Its id names one proposal after another, and another in each work tree.
    rides_along: bool = False  # It lands only with other proposals, and is not counted beside them.
    why_private: str = ""  # Empty if it can be shared.
    about: str = ""  # Shown in place of evidence.


_FILED = ProposalKind()
_HOOK_VERSION = ProposalKind(
    rides_along=True,
    why_private="A commit hook's version belongs to changes that you approved here. Commit them, then sync.",
)
_COMMITTED = ProposalKind(
    committed=True, reuses_id=True, why_private="These changes are committed already. Send their branch instead."
)
_KINDS_BY_ID = {
    OUTSIDE: ProposalKind(
        in_files=True,
        reuses_id=True,
        why_private="Edits made outside the studio are in your files already. Approve them, then sync.",
        about="An agent or an editor changed these files directly. Approving records a change. Rejecting puts the old "
        "text back, and keeps the new text under “Rejected and discarded”.",
    ),
    MY_EDITS: ProposalKind(
        by_hand=True,
        reuses_id=True,
        about="What you changed on the Knowledge screen. No file changes until you commit.",
    ),
}


def kind_of(proposal_id: str) -> ProposalKind:
    """As far as an id tells it. `Proposal.kind` knows a hook's version too."""
    return _COMMITTED if proposal_id.startswith(REVIEW_PREFIX) else _KINDS_BY_ID.get(proposal_id, _FILED)


class Note(Record):
    label: str
    text: str = ""


class Proposal(Stored):
    id: str = Field(default_factory=new_id, pattern=ID_PATTERN)
    title: str
    origin: str  # A key of ORIGINS.
    rights: Rights = "model"
    created: AwareDatetime = Field(default_factory=now)
    author: str = ""  # Who shared it.
    branch: str = ""  # Where it was filed.
    agents: tuple[str, ...] = ()  # Names, filled in when it is filed.
    trigger: str = ""
    query: str = ""
    engine: str = ""
    grounding_score: float | None = None
    model: str = ""  # Empty when no model wrote it.
    input_tokens: int = 0
    output_tokens: int = 0
    evidence: tuple[Note, ...] = ()
    sent: tuple[Note, ...] = ()  # Names and sizes of what the model was given, never the content.
    left_out: tuple[Note, ...] = ()
    skipped: tuple[Note, ...] = ()  # Updates that could not become changes, each with its cause.
    sources: tuple[str, ...] = ()  # Keys of what it was learned from, such as benchmark results or a cohort.
    scope: tuple[str, ...] = ()  # Folders besides knowledge whose files it may patch.
    attachments: dict[str, str] = Field(default_factory=dict)  # Bulky context. It is left out of decision records.
    # For a commit hook's version: by proposal id, the approved changes that it was made from and lands with.
    follows: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    repeated: dict[str, int] = Field(default_factory=dict)  # By change id, how often an agent offered it again.
    changes: tuple[Change, ...] = ()

    @property
    def kind(self) -> ProposalKind:
        return _HOOK_VERSION if self.follows and self.id not in _KINDS_BY_ID else kind_of(self.id)

    @property
    def is_public(self) -> bool:
        """The team has its changes already, so even a rejection is committed."""
        return self.rights == "shared" or self.kind.committed

    def change(self, change_id: str) -> Change:
        for change in self.changes:
            if change.id == change_id:
                return change
        raise StudioError(f"That change of “{self.title}” is no longer pending.")

    def with_changes(self, changes: "tuple[Change, ...] | list[Change]") -> "Proposal":
        """Changes that have no id yet get one, and the next free number."""
        following = max((change.number for change in (*self.changes, *changes)), default=0)
        numbered = []
        for change in changes:
            if not change.id:
                following += 1
                change = replace(change, id=new_id(), number=following)
            numbered.append(change)
        return self.model_copy(update={"changes": tuple(numbered)})


def fingerprint(change: Change) -> str:
    """What a reviewer sees of a change. A verdict on another fingerprint is void."""
    seen = (change.action, change.path, change.to, change.group, change.before, change.after, change.mode)
    return digest_of(repr(seen))


def log_record_of(proposal: Proposal, change: Change) -> str:
    """What the agent wrote in its own log about this lesson, which is committed with it."""
    return proposal.attachments.get(change.id, "") if proposal.kind.in_files else ""


def log_record_digest(proposal: Proposal, change: Change) -> str:
    return digest_of(record) if (record := log_record_of(proposal, change)) else ""


class Verdict(Record):
    state: Literal["approved", "rejected"] | None = None
    reason: str = ""
    amended: Change | None = None  # The reviewer's version: reworded, placed elsewhere, or fitted to a conflict.
    draft: str | None = None  # Text still being typed.
    overridden: bool = False  # The reviewer accepts it in spite of a guard.
    seen: str = ""  # The fingerprint of the change.
    seen_record: str = ""  # A digest of the log record that goes with it.
    seen_in: tuple[str, ...] = ()  # Its paths then, so that the verdict can follow a renamed file.


def stamped(proposal: Proposal, verdicts: Mapping[str, Verdict | None]) -> dict[str, Verdict | None]:
    """Ties each verdict to the text that the reviewer saw."""
    seen = {
        c.id: {"seen": fingerprint(c), "seen_in": c.paths, "seen_record": log_record_digest(proposal, c)}
        for c in proposal.changes
    }
    return {key: verdict and verdict.model_copy(update=seen[key]) for key, verdict in verdicts.items()}


class Verdicts(Stored):
    by_change: dict[str, Verdict] = Field(default_factory=dict)


class Numbers(Stored):
    """Those of the outside edits that a review left pending, by change id."""

    by_change: dict[str, int] = Field(default_factory=dict)


class DecidedChange(Record):
    change: Change  # With its final text and the path that was written.
    verdict: Literal["approved", "edited", "rejected"]
    reason: str = ""
    proposed: str | None = None  # The text before the reviewer edited it.
    overridden: bool = False
    # The proposal whose twin of it was decided. Its verdict is "rejected", but that is no judgement of the lesson.
    repeat_of: str = ""
    lessons: tuple[str, ...] = ()  # For a whole file, whose text is left out: the keys of the lessons that it brought.


class DecidedProposal(Record):
    proposal: Proposal  # Without its changes.
    changes: tuple[DecidedChange, ...]
    trial: Trial | None = None


class Decision(Stored):
    id: str = Field(default_factory=new_id, pattern=ID_PATTERN)
    decided: AwareDatetime = Field(default_factory=now)
    reviewer: str = ""
    via: str = ""  # window, terminal or unattended. Older records lack it.
    proposals: tuple[DecidedProposal, ...]
    paths: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        return f"{DECISIONS}/{self.decided:%Y%m%d-%H%M%S}-{self.id}.json"


class Rejection(Record):
    proposal: Proposal
    change: Change
    reason: str
    reviewer: str
    decided: AwareDatetime
    overwritten: bool = False  # Nobody rejected it: a write had to take it out of its file.


def rejections_in(decision: Decision) -> Iterator[Rejection]:
    for part in decision.proposals:
        for each in part.changes:
            if each.verdict == "rejected" and not each.repeat_of:
                who_and_when = {"reviewer": decision.reviewer, "decided": decision.decided}
                yield Rejection(proposal=part.proposal, change=each.change, reason=each.reason, **who_and_when)


_decisions_by_blob: dict[str, Decision] = {}


def decisions(snapshot: Snapshot, problems: list[str] | None = None) -> dict[str, Decision]:
    """The decision records by path, oldest first. One that cannot be read is named in `problems`."""
    found = {}
    for path in snapshot.under(DECISIONS):
        blob = snapshot.listing[path].id
        try:
            found[path] = _decisions_by_blob.get(blob) or Decision.load(path, snapshot.read(path) or b"")
        except StudioError as error:
            if problems is not None:
                problems.append(error.message)
            continue
        if blob:
            _decisions_by_blob[blob] = found[path]
    return found
