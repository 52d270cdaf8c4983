"""A proposal as a reviewer sees it: each change in its place, with its conflict and its warnings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from studio.checks.finding import Notice
from studio.knowledge.change import Change, Conflict
from studio.knowledge.markdown_spans import title_of
from studio.knowledge.paths import in_words, label_of, name_of
from studio.review.sources.base import ChangeSource
from studio.text.encoding import decode
from studio.workspace import Snapshot
from studio.workspace.pending_marks import pending_mark
from studio.workspace.records import Proposal, Verdict
from studio.workspace.trials import TrialStore

if TYPE_CHECKING:
    from studio.checks.rivals import Rivals


@dataclass(frozen=True)
class ChangeView:
    proposed: Change
    change: Change  # With the reviewer's amendment, if there is one.
    verdict: Verdict
    agent: str
    where: tuple[str, ...]  # In words: the document, then the group or the entry.
    context: str = ""  # For an add, the entry that it will follow.
    conflict: Conflict | None = None
    notices: tuple[Notice, ...] = ()

    @property
    def blocked(self) -> bool:
        return any(notice.blocks for notice in self.notices) and not self.verdict.overridden

    @property
    def warnings(self) -> list[Notice]:
        """Those about this change. A budget is about its file, and is said once for all the changes to that."""
        return [notice for notice in self.notices if notice.rule != "over-budget"]

    @property
    def concerns(self) -> list[Notice]:
        return [notice for notice in self.warnings if not notice.is_advice]

    @property
    def needs_a_look(self) -> bool:
        """Bulk approval skips these."""
        return bool(self.conflict or self.concerns)


@dataclass(frozen=True)
class Review:
    proposal: Proposal
    changes: tuple[ChangeView, ...]
    before: Snapshot
    after: Snapshot  # With every change that fits and is not rejected. An expert's are in its draft.
    paths: tuple[str, ...]  # Of `after`.

    def whole_files(self) -> list[tuple[str, str, str]]:
        """Path, text before and text after. It reads files, so call it off the UI thread."""

        def text(snapshot: Snapshot, path: str) -> str:
            file = snapshot.file(path)
            return decode(file.data)[0] if file else ""

        def origin(path: str) -> str:
            return path if path in self.before.listing else self.before.locate(self.after.proposal_path(path))

        return [(path, text(self.before, origin(path)), text(self.after, path)) for path in self.paths]


def review_of(source: ChangeSource, snapshot: Snapshot, pending: Sequence[Proposal], rivals: Rivals | None) -> Review:
    """Without `rivals`, the checks are not run."""
    from studio.checks.pending import notices  # Listing proposals does not wait for the checks.

    workspace, ruling, proposal = source.workspace, source.ruling, source.proposal
    preview = source.preview(snapshot, pending)
    before, amended = preview.before, proposal.model_copy(update={"changes": tuple(ruling.finals)})
    found = notices(before, amended, rivals, workspace) if rivals and preview.checked else {}
    trial = TrialStore(workspace.private).load(proposal.id)
    if trial and trial.warning:
        found |= {tried: (*found.get(tried, ()), Notice("trial", trial.warning)) for tried in trial.changes}
    views = tuple(
        ChangeView(
            proposed,
            change,
            ruling.verdict(change),
            owner.name if (owner := snapshot.owner(change.path) or before.owner(change.path)) else "",
            where_of(snapshot, change),
            _context(before, change),
            preview.conflicts.get(change.id),
            (*found.get(change.id, ()), *([preview.notices[change.id]] if change.id in preview.notices else [])),
        )
        for proposed, change in zip(proposal.changes, ruling.finals, strict=True)
    )
    return Review(proposal, views, before, before.with_files(preview.files), tuple(sorted(preview.paths)))


def budget_notices(views: Iterable[ChangeView]) -> list[tuple[ChangeView, Notice]]:
    """The first for each file, and for each agent's whole prompt."""
    found: dict[tuple[str, ...], tuple[ChangeView, Notice]] = {}
    for view in views:
        for notice in (notice for notice in view.notices if notice not in view.warnings):
            path = view.change.destination if name_of(view.change.destination) in notice.message else ""
            found.setdefault((view.agent, path, re.sub(r"[\d,]", "", notice.message)), (view, notice))
    return list(found.values())


def where_of(snapshot: Snapshot, change: Change) -> tuple[str, ...]:
    def label(path: str) -> str:
        info = snapshot.info(snapshot.locate(path))
        return info.label if info else label_of(path) if snapshot.owner(path) else path

    if mark := pending_mark(change):
        return label(mark.path), mark.title
    document = f"{label(change.path)} → {label(change.to)}" if change.to else label(change.path)
    if change.kind in ("gap", "spacing"):
        return document, "Text around the entries" if change.kind == "gap" else "Spacing and line ends"
    group = in_words(change.group.replace(".", " › ")) if change.kind in ("item", "field") else change.group
    title = title_of(change.after or change.before or "") if change.kind == "section" and not group else ""
    return tuple(filter(None, (document, group, title)))


def _context(snapshot: Snapshot, change: Change) -> str:
    if change.action != "add" or change.kind not in ("item", "bullet"):
        return ""
    previous = ""
    for entry in snapshot.document(snapshot.locate(change.path)).entries:
        if entry.group == change.group:
            if change.anchor and entry.locator.digest == change.anchor.digest:
                break
            previous = entry.text
    return previous
