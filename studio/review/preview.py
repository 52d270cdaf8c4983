"""A proposal as a reviewer sees it: each change in its place, with its conflict and its warnings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from studio.checks.pending import Notice, notices
from studio.checks.rivals import Rivals
from studio.errors import StudioError
from studio.knowledge.applying import attempt
from studio.knowledge.change import Change, Conflict, add_entry, edit_entry, file_change, remove_entry
from studio.knowledge.encoding import decode
from studio.knowledge.markdown_spans import title_of
from studio.knowledge.paths import in_words, label_of
from studio.knowledge.sources import Files
from studio.review.branches import for_another_branch
from studio.review.converted_files import conversion_notices
from studio.review.guards import rights_notices
from studio.review.planning import redirected
from studio.review.rights import refuse_beyond_rights
from studio.review.three_way_apply import WAITS, apply_to_both, on_disk, paths_of, with_left_out
from studio.review.uncommitted_edits import Outside
from studio.review.verdicts import Ruling
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import OUTSIDE, Proposal, Verdict
from studio.workspace.trials import TrialStore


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
    def needs_a_look(self) -> bool:
        """Bulk approval skips these."""
        return bool(self.conflict or self.notices)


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


def review_of(
    workspace: Workspace,
    snapshot: Snapshot,
    ruling: Ruling,
    outside: Outside | None,
    pending: Sequence[Proposal],
    rivals: Rivals | None,
) -> Review:
    """Without `rivals`, the checks are not run."""
    proposal, head = ruling.proposal, workspace.at()
    finals = [ruling.final(change) for change in proposal.changes]
    kept = [change for change in finals if ruling.verdict(change).state != "rejected"]
    before = outside.base if outside else snapshot
    converted = {} if outside else conversion_notices(workspace, snapshot, finals)
    if outside:
        moved = [change for c in finals if (change := redirected(head, c))]
        conflicts = _conflicts(workspace, snapshot, moved) if moved else {}
        files, paths = attempt(kept, before)[0], paths_of(kept)
    elif proposal.follows:  # Its changes start from the lessons that are about to be committed.
        followed = [c for p in pending if p.id != OUTSIDE for c in p.changes if c.id in proposal.follows.get(p.id, ())]
        before, conflicts, rivals = snapshot.with_files(_files_after(snapshot, followed)[0]), {}, None
        files, paths = attempt(kept, before)[0], paths_of(kept)
    else:
        conflicts = _refusals(snapshot, proposal, finals) | for_another_branch(workspace, snapshot, proposal, finals)
        usable = [change for change in finals if change.id not in conflicts and change.id not in converted]
        conflicts |= _conflicts(workspace, snapshot, usable)
        files, paths = _files_after(snapshot, [change for change in kept if change.id not in conflicts])
    amended = proposal.model_copy(update={"changes": tuple(finals)})
    found = notices(before, amended, rivals, workspace) if rivals else {}
    extra = rights_notices(before, proposal, finals) | converted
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
            conflicts.get(change.id),
            (*found.get(change.id, ()), *([extra[change.id]] if change.id in extra else [])),
        )
        for proposed, change in zip(proposal.changes, finals, strict=True)
    )
    return Review(proposal, views, before, before.with_files(files), tuple(sorted(paths)))


def where_of(snapshot: Snapshot, change: Change) -> tuple[str, ...]:
    def label(path: str) -> str:
        info = snapshot.info(snapshot.locate(path))
        return info.label if info else label_of(path) if snapshot.owner(path) else path

    document = f"{label(change.path)} → {label(change.to)}" if change.to else label(change.path)
    if change.kind in ("gap", "spacing"):
        return document, "Text around the entries" if change.kind == "gap" else "Spacing and line ends"
    group = in_words(change.group.replace(".", " › ")) if change.kind in ("item", "field") else change.group
    title = title_of(change.after or change.before or "") if change.kind == "section" and not group else ""
    return tuple(filter(None, (document, group, title)))


def refitted(snapshot: Snapshot, change: Change, conflict: Conflict, text: str | None) -> Change:
    """Resolves a conflict: the same change against what is there now, with `text` as its final wording."""
    if change.on_file:
        located = snapshot.locate(change.path)
        new = None if change.action == "delete" else replace(change, after=text or change.after).file_after()
        fitted = file_change(change.path, snapshot.file(located), new)
    elif change.kind in ("gap", "spacing") or conflict.message == WAITS:
        raise StudioError(conflict.message)
    else:
        document = snapshot.target(change.path)
        wording = text or change.after or ""
        entry = next((e for e in document.entries if e.text == conflict.current), None)
        if change.action == "remove" and entry:
            fitted = remove_entry(document, entry)
        elif change.action == "remove":
            raise StudioError("The entry has already gone, so there is nothing left to remove. Reject this change.")
        elif entry and change.action == "move":
            fitted = replace(change, before=entry.text, target=entry.locator, after=wording)
        elif entry:
            fitted = edit_entry(document, entry, wording)
        else:
            destination = snapshot.target(change.destination)
            fitted = add_entry(
                destination, wording, group=change.group, field=change.kind == "field", literal=change.literal
            )
            fitted = replace(fitted, scaffold=snapshot.scaffold(change.destination))
    return replace(fitted, reasoning=change.reasoning, tie=change.tie, id=change.id, number=change.number)


def _refusals(snapshot: Snapshot, proposal: Proposal, changes: Sequence[Change]) -> dict[str, Conflict]:
    """What was allowed when it was filed may not be now: an entry was pinned, or a draft sealed."""
    try:
        refuse_beyond_rights(snapshot, changes, proposal.rights, proposal.scope)
    except StudioError as error:
        if len(changes) == 1:
            return {changes[0].id: Conflict(changes[0], error.message)}
        half = len(changes) // 2
        return _refusals(snapshot, proposal, changes[:half]) | _refusals(snapshot, proposal, changes[half:])
    return {}


def _conflicts(workspace: Workspace, snapshot: Snapshot, changes: Sequence[Change]) -> Mapping[str, Conflict]:
    head = workspace.at()
    first, routed = head.route(changes)
    steps = [*first, *routed]
    work = with_left_out(workspace, on_disk(workspace, paths := paths_of(steps)), paths)
    found = apply_to_both(steps, head, work, snapshot)[2]
    conflicts = {conflict.change.id: conflict for conflict in found}
    if "" in conflicts:  # The draft cannot be started, because an uncommitted one stands in its place.
        return {
            new.id: Conflict(new, WAITS) for old, new in zip(changes, routed, strict=True) if old.paths != new.paths
        }
    return conflicts


def _files_after(snapshot: Snapshot, changes: Sequence[Change]) -> tuple[Files, set[str]]:
    files, _, routed = snapshot.attempt(changes)
    return files, paths_of(routed)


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
