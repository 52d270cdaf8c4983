"""The studio's own files that a decision writes: its record, and the marks on the entries that it rewords."""

from collections.abc import Sequence
from dataclasses import replace

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.knowledge.document import File, Files
from studio.knowledge.entry_matching import follow
from studio.workspace import Snapshot, Workspace
from studio.workspace.marks import all_marks, marked_text, marks_in
from studio.workspace.records import DecidedChange, DecidedProposal, Decision
from studio.workspace.reviewed import new_lessons


def reviewer_of(workspace: Workspace) -> str:
    try:
        return workspace.repository.identity()[0]
    except StudioError:
        return ""


def private_bytes(workspace: Workspace, part: DecidedProposal) -> bytes:
    return Decision(reviewer=reviewer_of(workspace), via=workspace.via, proposals=(part,)).dump()


def for_publishing(part: DecidedProposal) -> DecidedProposal:
    """Without what git has anyway, and without uncommitted text that was discarded: that stays private."""

    def slim(each: DecidedChange) -> DecidedChange:
        change = replace(each.change, touch_ups=None, anchor=None, leads=False, scaffold=None)
        if part.proposal.kind.in_files if each.verdict == "rejected" else change.on_file:
            change = replace(change, before=None, after=None)
        lessons = new_lessons(each.change) if each.verdict != "rejected" else ()
        return each.model_copy(update={"change": change, "lessons": lessons or each.lessons})

    return part.model_copy(update={"changes": tuple(map(slim, part.changes))})


def followed_marks(base: Snapshot, altered: Files, changes: Sequence[Change]) -> Files:
    """A mark is rewritten with its entry, so that many small rewordings cannot shake it off."""
    if not all_marks(base):
        return {}
    after = base.with_files(altered)
    sources = {base.locate(base.proposal_path(path)) for path in altered}
    old = [entry for path in sorted(sources) for entry in base.document(path).entries]
    new = [entry for path in sorted(altered) if after.info(path) for entry in after.document(path).entries]
    rewordings = {change.before: change.after for change in changes if change.action in ("edit", "move")}
    files: Files = {}
    for path in sources:
        pins = {mark: entry for entry, marks in marks_in(base, path).items() for mark in marks if mark.kind == "pinned"}
        for mark, entry in pins.items():
            successor = next((each for each in new if each.text == rewordings.get(entry.text)), None)
            successor = successor or follow(entry, old, new)
            # A pin on a whole section or file must not shrink to one of the entries in it.
            if marked_text(base, path, mark) != entry or (successor and successor.kind != entry.kind == "section"):
                successor = marked_text(after, successor.path if successor else path, mark) or successor
            if successor and (now := mark.on(after, successor)) != mark:
                files[now.file] = File(now.dump())
    return files
