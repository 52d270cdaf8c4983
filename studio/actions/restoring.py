"""Undoing one past change, and restoring a deleted entry. Both become proposals, so nothing changes unreviewed."""

from dataclasses import replace

from studio.errors import StudioError
from studio.history import Difference, Event, History
from studio.history.pairing import same_lesson
from studio.history.renames import fate_of
from studio.knowledge.change import Change, add_entry, edit_entry, file_change, move_entry, remove_entry, rename_file
from studio.knowledge.document import Document, File, is_json, parse
from studio.knowledge.entry import Entry, Split
from studio.knowledge.entry_diff import diff, emptied
from studio.knowledge.entry_form import short_title
from studio.knowledge.entry_matching import match_entries
from studio.knowledge.word_diff import merged
from studio.review.inbox import Inbox
from studio.review.intake import with_scaffold
from studio.wording import day_and_year
from studio.workspace import Snapshot
from studio.workspace.records import Note, Proposal


def undo_event(history: History, event: Event) -> Proposal:
    """Files a proposal that takes back one change, wherever its entry is now, and keeps what happened to it since."""
    done, commit = event.difference, event.commit
    if not event.can_be_undone:
        raise StudioError("This step cannot be undone by itself.")
    snapshot = history.workspace.snapshot()
    changes = _Undoing(history, snapshot, event).changes()
    restores = done.kind == "removed"
    what = f"“{short_title(done.label)}”" if done.title else done.path
    when = f"{day_and_year(commit.date)} (commit {commit.id[:7]})"
    reasoning = f"It was removed on {when}." if restores else f"Undoes a change made on {when}."
    evidence = [Note(label="Removed by" if restores else "Changed by", text=f"{commit.author}: {commit.subject}")]
    if why := event.reason.reasoning or event.explanation:
        evidence.append(Note(label="The reason then", text=why))
    proposal = Proposal(
        title=f"Restore {what}" if restores else f"Undo a change to {what}",
        origin="restore" if restores else "undo",
        rights="person",
        evidence=tuple(evidence),
    ).with_changes([replace(change, reasoning=reasoning) for change in changes])
    # One that overlaps a later edit is filed too: the inbox shows it as a conflict, with all three texts.
    return file_once(Inbox(history.workspace), snapshot, proposal)


def file_once(inbox: Inbox, snapshot: Snapshot, proposal: Proposal) -> Proposal:
    """Asking again gives the proposal that is waiting already."""
    bare = [replace(change, id="") for change in proposal.changes]
    for waiting in inbox.pending(snapshot).proposals:
        if [replace(change, id="") for change in waiting.changes] == bare:
            return waiting
    return inbox.update(proposal.id, lambda _: proposal) or proposal


class _Undoing:
    def __init__(self, history: History, snapshot: Snapshot, event: Event) -> None:
        self._history, self._snapshot, self._commit = history, snapshot, event.commit
        self._done: Difference = event.difference

    def changes(self) -> list[Change]:
        done = self._done
        if done.part != "entry":
            return self._of_file()
        if done.old and not done.new:
            return [self._restored(done.old)]
        assert done.new
        document, entry = self._today(done.new)
        if not done.old or (done.copied and done.kind == "moved" and not done.with_file):
            if entry.kind == "file":
                return [file_change(document.path, self._file(document.path), None)]
            return [remove_entry(document, entry)]
        wording = done.before if entry.text == done.after else merged(done.after, done.before, entry.text)
        if done.kind == "moved" and not done.with_file:
            return [self._moved_back(document, entry, done.old, wording)]
        if entry.text in (wording, done.before):
            raise StudioError("That change has been undone already.")
        if wording is None:
            return [edit_entry(document, replace(entry, text=done.after), done.before)]
        literal = done.old.literal if wording == done.before else entry.literal
        return [replace(edit_entry(document, entry, wording), literal=literal)]

    def _path_today(self, path: str) -> str:
        return self._snapshot.proposal_path(fate_of(self._history, self._commit, path).path)

    def _file(self, path: str) -> File | None:
        return self._snapshot.file(self._snapshot.locate(path))

    def _earlier(self, path: str, split: Split | None = None) -> Document:
        """An earlier iteration may have arrived in the very same commit."""
        for revision in (f"{self._commit.id}^", self._commit.id):
            if found := self._history.versions.at(revision, path, split):
                return found
        raise StudioError(f"This clone does not have {path} as it was before that change.")

    def _today(self, entry: Entry) -> tuple[Document, Entry]:
        fate = fate_of(self._history, self._commit, entry.path, entry)
        document = self._snapshot.target(self._snapshot.proposal_path(fate.path))
        last = fate.entry or entry
        found = document.find(last.locator)
        if not found and not fate.removed:  # Otherwise, what looks like it is another lesson.
            found = next((each for each in document.entries if same_lesson(last, each)), None)
        if not found and not fate.removed and (at := match_entries([last], document.entries).get(0)) is not None:
            found = document.entries[at]
        if not found:
            raise StudioError(f"“{short_title(entry.title)}” has been removed since, so there is nothing to undo.")
        return document, found

    def _restored(self, entry: Entry) -> Change:
        path = self._path_today(self._done.path)
        was = self._earlier(entry.path, self._history.commit_index().known.split_of(entry.path))
        if self._file(path) is None and entry.kind == "file":
            return file_change(path, None, File(was.data))
        scaffold = emptied(was)[1].text if self._file(path) is None and not is_json(path) else None
        document = self._snapshot.target(path) if scaffold is None else parse(path, scaffold.encode(), was.split)
        for other in document.entries:
            if same_lesson(entry, other):
                raise StudioError(f"{self._snapshot.locate(path)} has “{short_title(entry.title)}” again already.")
            if entry.kind == other.kind == "field" and entry.group == other.group:
                return replace(edit_entry(document, other, entry.text), literal=entry.literal)
        before, field = _next_survivor(was, entry, document), entry.kind == "field"
        change = add_entry(document, entry.text, group=entry.group, before=before, field=field, literal=entry.literal)
        return with_scaffold(self._snapshot, change) if scaffold is None else replace(change, scaffold=scaffold)

    def _moved_back(self, document: Document, entry: Entry, old: Entry, wording: str | None) -> Change:
        home = self._snapshot.target(self._path_today(old.path))
        if (home.path, old.group) == (document.path, entry.group):
            raise StudioError("That change has been undone already.")
        before = _next_survivor(self._earlier(old.path, home.split), old, home)
        change = move_entry(document, entry, home, group=old.group, before=before)
        if wording is not None:
            change = replace(change, after=add_entry(home, wording, group=old.group).after)
        return with_scaffold(self._snapshot, change)

    def _of_file(self) -> list[Change]:
        done, path = self._done, self._path_today(self._done.path)
        now = self._file(path)
        if done.kind == "removed":
            if now:
                raise StudioError(f"{done.path} is there again already.")
            return [file_change(path, None, File(self._earlier(done.source).data))]
        if now is None:
            raise StudioError(f"{done.path} has been removed since, so there is nothing to undo.")
        if done.kind == "added":
            return [file_change(path, now, None)]
        if done.kind == "moved":
            return [rename_file(path, self._snapshot.proposal_path(done.source))]
        written = self._history.versions.at(self._commit.id, done.path)
        sides = (written.data if written else now.data, self._earlier(done.source).data)
        changes = diff(*(self._snapshot.parse(path, data, self._snapshot.split_of(done.path)) for data in sides))
        chosen = [change for change in changes if done.part == "file" or change.kind == "gap"]
        if not chosen:
            raise StudioError("This text cannot be put back by itself. Edit the document as text instead.")
        return chosen


def _next_survivor(was: Document, entry: Entry, now: Document) -> Entry | None:
    """The entry that it used to stand before, or the nearest one after that which is still there."""
    following = (other for other in was.entries if other.start > entry.start and other.group == entry.group)
    twins = (e for other in following for e in now.entries if e.group == entry.group and same_lesson(other, e))
    led = next((other for other in was.entries if other.group == entry.group), None) == entry
    return next(twins, next((e for e in now.entries if e.group == entry.group), None) if led else None)
