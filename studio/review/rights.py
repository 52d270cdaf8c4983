"""Who may change what. Rights come from how a change entered the studio, never from what a file claims."""

from collections.abc import Sequence

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.knowledge.config import covers
from studio.knowledge.document import EXECUTABLE, LINK, File
from studio.knowledge.entry import Entry
from studio.knowledge.markdown_spans import level_of
from studio.knowledge.section_spans import UNDER, group_name
from studio.repository.disk import check_path
from studio.workspace import Snapshot
from studio.workspace.marks import pinned_in, pinned_texts
from studio.workspace.records import Rights


class NotKnowledge(StudioError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} is not one of an agent's knowledge files.")


def refuse_unwritable(snapshot: Snapshot, path: str) -> None:
    """What nobody may write."""
    check_path(path)
    if snapshot.is_sealed(path):
        raise StudioError(
            f"{path} is in a sealed iteration, which never changes. Aim at {snapshot.proposal_path(path)}."
        )


def refuse_beyond_rights(
    snapshot: Snapshot, changes: Sequence[Change], rights: Rights, scope: tuple[str, ...] = ()
) -> None:
    for path in {path for change in changes for path in change.paths}:
        refuse_unwritable(snapshot, path)
    if rights == "model":
        for cause in people_only(snapshot, changes, scope):
            if cause:
                raise cause


def people_only(snapshot: Snapshot, changes: Sequence[Change], scope: tuple[str, ...] = ()) -> list[StudioError | None]:
    """For each change, why a model may not make it, or nothing."""
    paths = {path for change in changes for path in change.paths}
    located = {path: snapshot.locate(path) for path in paths}
    unborn = {real: File(b"") for real in located.values() if real not in snapshot.listing}
    grown = snapshot.with_files(dict(unborn)) if unborn else snapshot
    causes = {path: _closed(grown, path, located[path], scope) for path in paths}
    pins = {path: pinned_in(snapshot, located[path]) for path in paths}
    as_pinned = {path: pinned_texts(snapshot, located[path]) if pins[path] else [] for path in paths}

    def cause(change: Change) -> StudioError | None:
        if closed := next(filter(None, (causes[path] for path in change.paths)), None):
            return closed
        if (change.mode in (LINK, EXECUTABLE) and change.action == "create") or snapshot.is_link(change.path):
            return StudioError(f"Only a person may make or change a link or a program, such as {change.path}.")
        touched = [e for e in pins[change.path] if change.on_file or _overlaps(change, e)]
        if change.action in ("add", "move"):
            touched += [entry for entry in as_pinned[change.destination] if _lengthens(change, entry)]
        return StudioError(f"“{touched[0].title}” is pinned, so no model may change or remove it.") if touched else None

    return [cause(change) for change in changes]


def _lengthens(change: Change, entry: Entry) -> bool:
    """What arrives in a file that is one entry, or under a section's heading, becomes part of that entry."""
    if entry.kind != "section":
        return entry.kind == "file"
    return change.group == entry.title or (change.group + UNDER).startswith(group_name(entry.group, entry.text) + UNDER)


def _overlaps(change: Change, entry: Entry) -> bool:
    """A change may be to a whole section, or have been written when the file was split in another way."""
    if not change.target or change.before == entry.text:
        return bool(change.target)
    target, pinned = f"\n{change.before}\n", f"\n{entry.text}\n"
    holds_it = bool(level_of(change.before or "") or change.kind == "file") and pinned in target
    return holds_it or (entry.kind in ("section", "paragraph") and change.split in ("list", "h3") and target in pinned)


def _closed(snapshot: Snapshot, path: str, located: str, scope: tuple[str, ...]) -> StudioError | None:
    info = snapshot.info(located)
    if info is None:
        patchable = covers(scope, path) and not path.lower().startswith(".studio/") and not snapshot.owner(path)
        return None if patchable else NotKnowledge(path)
    if info.access == "people":
        return StudioError(f"Only people may change {path}; a model may not.")
    if info.access == "log":
        return StudioError(f"{path} is the learning log, which only grows when a change is approved.")
    return None
