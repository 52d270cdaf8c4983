"""Taking back a whole commit, and returning an agent to an earlier point. Each is one proposal."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from studio.actions.iterations import accepting_older
from studio.actions.restoring import file_once
from studio.errors import StudioError
from studio.history import Commit, History
from studio.history.pairing import same_lesson
from studio.history.renames import fate_of
from studio.knowledge.change import Change, Conflict, TargetGone, edit_entry, file_change, remove_entry
from studio.knowledge.entry import Entry
from studio.knowledge.file_diff import compare
from studio.knowledge.markdown_spans import title_of
from studio.knowledge.word_diff import merged
from studio.repository.log import shallow_commits
from studio.review.commit_message import describe
from studio.review.conflicts import refuse_converted
from studio.review.inbox import Inbox
from studio.review.sources.uncommitted_edits import is_knowledge
from studio.review.undo import inverse_of
from studio.text.times import read_date
from studio.wording import day_and_year
from studio.workspace import Snapshot
from studio.workspace.records import MAX_CHANGES, Note, Proposal


def undo_commit(history: History, revision: str) -> Proposal:
    """Its code is left alone, and so is what happened since. A step that no longer fits is listed as skipped."""
    workspace, commit = history.workspace, _commit_named(history, revision)
    if commit.id in shallow_commits(workspace.repository):
        raise StudioError("This shallow clone lacks what came before that commit. Run “git fetch --unshallow”.")
    inverse = inverse_of(workspace, commit.id, knowledge_only=True)
    head, then = workspace.at(), workspace.at(commit.id)
    gone = {path for change in inverse.changes for path in change.paths if path in then.listing} - set(head.listing)
    homes = {path: fate_of(history, commit, path).path for path in gone}
    changes = [replace(change, id="", number=0).repathed(homes) for change in inverse.changes]
    changes, skipped = _fitted(history, commit, [change for change in changes if not _is_back(head, then, change)])
    if not changes:
        causes = " ".join(f"{note.label}: {note.text}" for note in skipped[:3])
        raise StudioError(f"Nothing of that commit is left to undo. {causes}".strip())
    evidence = [Note(label="Undoes", text=f"{commit.author}, {commit.line}")]
    evidence += [Note(label="The reason then", text=commit.body)] if commit.body else []
    proposal = inverse.model_copy(update={"evidence": tuple(evidence), "skipped": tuple(skipped), "changes": ()})
    reasoning = f"Undoes commit {commit.id[:7]} of {day_and_year(commit.date)}."
    return _file(history, head, proposal, changes, reasoning)


def return_agent(history: History, name: str, point: str) -> Proposal:
    """`point` is a revision, or a date, which means the end of that day. Logs and sealed iterations stay."""
    workspace, index = history.workspace, history.commit_index()
    day = None if workspace.repository.commit_id(point) else read_date(point)
    commit = _last_commit_of(history, day) if day else _commit_named(history, point)
    head, then = workspace.at(), workspace.at(commit.id)
    try:
        agent = head.agent(name)
    except StudioError:
        agent = index.known.agent(name)  # It may have gone.
    own = {*(info.path for info in agent.documents), *agent.fixtures}
    if agent.picked_as:
        own |= {path for path in index.paths_of(agent.id) if path.startswith(f"{agent.picked_as}/")}
    else:
        own |= index.paths_of(agent.id)
    when = f"{day_and_year(day or commit.date)} (commit {commit.id[:7]})"
    if own.isdisjoint(then.listing):
        raise StudioError(f"{agent.name} did not exist yet on {when}.")
    paths = [path for path in own if head.listing.get(path) != then.listing.get(path) and _returns(head, then, path)]
    refuse_converted(workspace, paths)
    if not (changes := compare(head, then, paths)):
        raise StudioError(f"{agent.name} has nothing to take back since {when}.")
    if any(then.is_link(path) for path in paths) and agent in head.experts:
        changes += accepting_older(workspace, head, agent, changes)
    evidence = (Note(label="Returns to", text=f"How it stood after {commit.line}"),)
    title = f"Return {agent.name} to {day_and_year(day or commit.date)}"
    proposal = Proposal(title=title, origin="undo", rights="person", evidence=evidence)
    return _file(history, head, proposal, changes, f"Returns {agent.name} to {when}.")


def _commit_named(history: History, revision: str) -> Commit:
    if not (commit_id := history.workspace.repository.commit_id(revision)):
        raise StudioError(f"“{revision}” is not a commit in this repository.")
    if not (commit := history.commit_index().commits.get(commit_id)):
        raise StudioError(f"Commit {commit_id[:7]} is not in this branch's history.")
    return commit


def _last_commit_of(history: History, day: date) -> Commit:
    """By each author's own day, as the timeline shows it."""
    if found := next((commit for commit in history.commit_index().mainline() if commit.date.date() <= day), None):
        return found
    raise StudioError(f"This clone has no commit as early as {day_and_year(day)}.")


def _returns(head: Snapshot, then: Snapshot, path: str) -> bool:
    info = head.info(path) or then.info(path)
    is_log = info is not None and info.access == "log"
    return (is_knowledge(head, path) or is_knowledge(then, path)) and not is_log and not head.is_sealed(path)


def _is_back(head: Snapshot, then: Snapshot, change: Change) -> bool:
    """Whether a later commit has made this step already."""
    path = head.locate(change.destination)
    now = head.listing.get(path)
    if change.action in ("delete", "create"):
        return (now is None) == (change.action == "delete")
    if now is None or now == then.listing.get(path) or change.after is None:
        return False
    document = head.document(path)
    if change.on_file or change.kind == "gap":
        return change.after == document.text
    if change.action == "add" and change.kind not in ("spacing", "field"):
        lost = Entry(path, change.group, change.kind, title_of(change.after), change.after)
        return any(same_lesson(lost, entry) for entry in document.entries)
    return change.action != "move" and any((e.group, e.text) == (change.group, change.after) for e in document.entries)


def _fitted(history: History, commit: Commit, changes: list[Change]) -> tuple[list[Change], list[Note]]:
    """The changes as they apply today, and why the others do not."""
    head, then = history.workspace.at(), history.workspace.at(commit.id)

    def was_removed(change: Change) -> bool:
        entry = change.target and then.target(change.path).find(change.target)
        return bool(entry and fate_of(history, commit, entry.path, entry).removed)

    conflicts = _conflicts(head, changes)
    # What looks like today's wording of a lesson that has gone is another lesson.
    gone = {at for at, conflict in conflicts.items() if conflict.entry and was_removed(changes[at])}
    if gone:
        changes = [change for at, change in enumerate(changes) if at not in gone]
        conflicts = _conflicts(head, changes)
    changes = [_on_todays_wording(head, change, conflicts.get(at)) for at, change in enumerate(changes)]
    conflicts = _conflicts(head, changes) if conflicts else {}
    skipped = [
        Note(label=describe(changes[at]), text=conflict.message)
        for at, conflict in conflicts.items()
        if changes[at].kind != "spacing" and not (changes[at].action == "remove" and isinstance(conflict, TargetGone))
    ]
    return [change for at, change in enumerate(changes) if at not in conflicts], skipped


def _conflicts(head: Snapshot, changes: Sequence[Change]) -> dict[int, Conflict]:
    _, conflicts, routed = head.attempt(changes)
    places = {id(change): at for at, change in enumerate(routed)}
    return {places[id(conflict.change)]: conflict for conflict in conflicts if id(conflict.change) in places}


def _on_todays_wording(head: Snapshot, change: Change, conflict: Conflict | None) -> Change:
    if not conflict or not (entry := conflict.entry):
        return change
    if change.action == "remove":
        return remove_entry(head.target(change.path), entry)
    wording = merged(change.before or "", change.after or "", entry.text) if change.action == "edit" else None
    return edit_entry(head.target(change.path), entry, wording) if wording and wording != entry.text else change


def _file(history: History, head: Snapshot, proposal: Proposal, changes: Sequence[Change], reasoning: str) -> Proposal:
    if len(changes) > MAX_CHANGES:  # Too many to list lesson by lesson, so each file is one change.
        changes = [file_change(path, head.file(path), file) for path, file in sorted(head.apply(changes).items())]
    proposal = proposal.with_changes([replace(change, reasoning=reasoning) for change in changes])
    return file_once(Inbox(history.workspace), history.workspace.snapshot(), proposal)
