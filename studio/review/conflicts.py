"""Why a change cannot land as it stands, and how a reviewer fits it to what is there now."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from studio.checks.finding import Notice
from studio.errors import StudioError
from studio.knowledge.change import Change, Conflict, add_entry, edit_entry, file_change, remove_entry
from studio.review.rights import refuse_beyond_rights
from studio.review.three_way_apply import RestsOnUncommitted, apply_to_both, on_disk, paths_of, with_left_out
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Proposal


def misfits(workspace: Workspace, snapshot: Snapshot, changes: Sequence[Change]) -> Mapping[str, Conflict]:
    head = workspace.at()
    first, routed = head.route(changes)
    steps = [*first, *routed]
    work = with_left_out(workspace, on_disk(workspace, paths := paths_of(steps)), paths)
    found = apply_to_both(steps, head, work, snapshot)[2]
    conflicts = {conflict.change.id: conflict for conflict in found}
    if "" in conflicts:  # The draft cannot be started, because an uncommitted one stands in its place.
        return {
            new.id: RestsOnUncommitted(new) for old, new in zip(changes, routed, strict=True) if old.paths != new.paths
        }
    return conflicts


def refusals(snapshot: Snapshot, proposal: Proposal, changes: Sequence[Change]) -> dict[str, Conflict]:
    """What was allowed when it was filed may not be now: an entry was pinned, or a draft sealed."""
    try:
        refuse_beyond_rights(snapshot, changes, proposal.rights, proposal.scope)
    except StudioError as error:
        if len(changes) == 1:
            return {changes[0].id: Conflict(changes[0], error.message)}
        half = len(changes) // 2
        return refusals(snapshot, proposal, changes[:half]) | refusals(snapshot, proposal, changes[half:])
    return {}


def for_another_branch(
    workspace: Workspace, snapshot: Snapshot, proposal: Proposal, changes: Iterable[Change]
) -> dict[str, Conflict]:
    """Of a proposal that was filed on another branch, the changes to files that this one lacks."""
    if not proposal.branch or proposal.branch == (here := workspace.branch):
        return {}
    created = {change.destination for change in proposal.changes if change.action in ("create", "rename")}
    conflicts = {}
    for change in changes:
        starts = change.scaffold is not None
        needed = set(change.paths) - created - ({change.destination} if starts else set())
        if absent := sorted(path for path in needed if snapshot.locate(path) not in snapshot.listing):
            conflicts[change.id] = Conflict(
                change,
                f"{absent[0]} is not on this branch, {here}. The change was proposed on {proposal.branch}: "
                "approve it there, or merge that branch first.",
            )
    return conflicts


def refitted(snapshot: Snapshot, change: Change, conflict: Conflict, text: str | None) -> Change:
    """Resolves a conflict: the same change against what is there now, with `text` as its final wording."""
    if change.on_file:
        located = snapshot.locate(change.path)
        new = None if change.action == "delete" else replace(change, after=text or change.after).file_after()
        fitted = file_change(change.path, snapshot.file(located), new)
    elif change.kind in ("gap", "spacing") or isinstance(conflict, RestsOnUncommitted):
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


def conversions(workspace: Workspace, paths: Iterable[str]) -> dict[str, str]:
    """For each file that git stores in another form, as LFS and git-crypt do, the sentence that says so.

    Reading that form would take the workspace's own programs, so the studio neither compares nor changes these.
    """
    return {
        path: f"Git converts {path} when storing it ({attribute}), so changes to it are reviewed and made with git."
        for path, attribute in workspace.repository.converted(paths).items()
    }


def conversion_notices(workspace: Workspace, snapshot: Snapshot, changes: Sequence[Change]) -> dict[str, Notice]:
    """By change id, so that the reviewer knows before deciding."""
    found = _of_documents(workspace, snapshot)
    aims = ((change, snapshot.locate(path)) for change in changes for path in change.paths) if found else ()
    return {change.id: Notice("converted", found[path]) for change, path in aims if path in found}


@lru_cache(maxsize=2)
def _of_documents(workspace: Workspace, snapshot: Snapshot) -> dict[str, str]:
    return conversions(workspace, snapshot.catalogue.documents)


def refuse_converted(workspace: Workspace, paths: Iterable[str]) -> None:
    if found := conversions(workspace, paths):
        raise StudioError(found[min(found)])


def checked_new_paths(workspace: Workspace, snapshot: Snapshot, paths: Iterable[str]) -> set[str]:
    """Those of these proposal paths that have no file yet. Raises if one of them could never be committed."""
    new = {path for path in map(snapshot.locate, paths) if path not in snapshot.listing}
    for path in new:
        workspace.disk().location(path)
    if new and (ignored := workspace.repository.ignored(new)):
        raise StudioError(f"Git ignores {min(ignored)}, so a change to it cannot be committed.")
    return new
