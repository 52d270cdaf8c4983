"""What rules look at, with everything costly worked out once and only when asked for."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeVar

from studio.checks.citations import FileIndex
from studio.checks.finding import Fix, brief
from studio.checks.similar_lessons import Known, Twins, find_twins, gist
from studio.checks.tool_copies import Copies, copies_in
from studio.history.code_names import CodeNames
from studio.history.file_history import FileHistory
from studio.knowledge.change import Change, edit_entry, file_change, remove_entry
from studio.knowledge.document import Document, File
from studio.knowledge.entry import Entry
from studio.knowledge.layouts.base import Agent, DocumentInfo
from studio.knowledge.lesson import Lesson, read_lesson
from studio.knowledge.mentions import Mention, mentions_in
from studio.repository.disk import Disk
from studio.repository.log import Commit
from studio.text.similarity import passages
from studio.workspace import Snapshot, Workspace
from studio.workspace.marks import pinned_in

T = TypeVar("T")
ALL_CODE = "\0code"
_MOST_RELATED = 200


@dataclass(frozen=True)
class CheckedDocument:
    """One document under check. For a pending change, `entries` are only those that it touches."""

    agent: Agent
    info: DocumentInfo
    document: Document
    entries: tuple[Entry, ...]
    in_use: bool  # False for a log, an unused twin, or an iteration that is neither the draft nor current.

    @cached_property
    def lessons(self) -> list[tuple[Entry, Lesson]]:
        return [(entry, read_lesson(entry.text)) for entry in self.entries if self.in_use and not entry.literal]

    @cached_property
    def mentions(self) -> list[tuple[Entry, list[Mention]]]:
        return [(entry, mentions_in(entry.text, lesson)) for entry, lesson in self.lessons]

    def line_of(self, entry: Entry, offset: int) -> int:
        """The file's line for an offset in an entry's text. A JSON string is on one line."""
        return entry.line + (0 if self.document.split == "json" else entry.text.count("\n", 0, offset))

    def place_of(self, offset: int) -> Entry | DocumentInfo:
        """The entry at an offset in the text, or the document when that is in a gap."""
        entries = self.document.entries
        at = bisect_right(entries, offset, key=lambda entry: entry.start) - 1
        return entries[at] if at >= 0 and offset < entries[at].end else self.info


class Scope:
    """Without `history`, rules that need git's past find nothing, and the rest stay cheap."""

    def __init__(self, snapshot: Snapshot, workspace: Workspace | None = None, *, history: bool = False) -> None:
        self.snapshot = snapshot
        self.workspace = workspace
        self.known: list[Known] = []
        self.consulted: set[str] = set()  # What the findings rest on: paths, EVERY_PATH or ALL_CODE.
        self._history = history
        self._answers: dict[Hashable, Any] = {}

    @cached_property
    def past(self) -> FileHistory | None:
        if self._history and self.workspace and self.snapshot.revision:
            return FileHistory(self.workspace.repository, self.snapshot.revision)
        return None

    @cached_property
    def files(self) -> FileIndex:
        return FileIndex(self.snapshot.listing, self.consulted)

    @cached_property
    def former_files(self) -> FileIndex:
        """Every path that was ever committed."""
        return FileIndex(self.past.touches if self.past else ())

    def code_names(self) -> CodeNames:
        assert self.past
        self.consulted.add(ALL_CODE)
        return self.once(CodeNames, partial(CodeNames, self.snapshot, self.past))

    def subject(self, agent: Agent, info: DocumentInfo, entries: Iterable[Entry] | None = None) -> CheckedDocument:
        document = self.snapshot.document(info.path)
        located = self.snapshot.locate(self.snapshot.proposal_path(info.path))
        in_use = info.access != "log" and not info.twin_of and located == info.path
        return CheckedDocument(agent, info, document, document.entries if entries is None else tuple(entries), in_use)

    def written(self, entry: Entry) -> Commit | None:
        """The commit that last changed an entry."""
        return self.past.written(entry.path, entry.text) if self.past else None

    def related_files(self, entry: Entry, lesson: Lesson) -> list[str]:
        """Those that exist, with folders and globs spelled out."""
        found = dict.fromkeys(path for cited in lesson.paths for path in self.files.find(cited, entry.path))
        return list(found)[:_MOST_RELATED]

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        if key not in self._answers:
            self._answers[key] = work()
        answer: T = self._answers[key]
        return answer

    def forget_answers(self) -> None:
        """Makes room for comparing the lessons, which is when a check needs most memory."""
        self._answers.clear()

    @cached_property
    def disk(self) -> Disk:
        assert self.workspace
        return self.workspace.disk()

    def is_ignored(self, path: str) -> bool:
        workspace = self.workspace
        return workspace is not None and self.once(
            ("ignored", path), lambda: bool(workspace.repository.ignored([path]))
        )

    def fix(self, label: str, *changes: Change) -> tuple[Fix, ...]:
        """A change to a sealed iteration is aimed at the draft."""
        paths = {path: self.snapshot.proposal_path(path) for change in changes for path in change.paths}
        return (Fix(label, tuple(replace(c.repathed(paths), reasoning=c.reasoning or label) for c in changes)),)

    def rewording(
        self, label: str, subject: CheckedDocument, place: Entry | DocumentInfo, reword: Callable[[str], str]
    ) -> tuple[Fix, ...]:
        """A fix that passes an entry's text, or else the whole file's, through `reword`."""
        document, file = subject.document, self.snapshot.file(subject.info.path)
        if not subject.in_use or file is None:
            return ()
        if isinstance(place, Entry):
            change = edit_entry(document, place, reword(place.text))
        else:
            change = file_change(document.path, file, File(document.encoding.encode(reword(document.text)), file.mode))
        return self.fix(label, change) if change.after != change.before else ()

    def removals(self, twins: Twins, why: str) -> tuple[Fix, ...]:
        """Either twin can go, unless it is pinned, a definition, a whole file or another agent's."""
        fixes: tuple[Fix, ...] = ()
        for label, known in (("Remove this one", twins.later), ("Remove the other", twins.earlier)):
            entry = known.entry
            removable = twins.same_agent and not known.in_definition and entry.kind not in ("file", "field")
            if removable and entry not in pinned_in(self.snapshot, entry.path):
                reason = why if known is twins.later else f"“{brief(twins.later.entry.title)}” is kept in its place."
                fixes += self.fix(label, remove_entry(self.snapshot.document(entry.path), entry, reasoning=reason))
        return fixes

    @cached_property
    def copies(self) -> list[Copies]:
        return list(copies_in(self.snapshot))

    @cached_property
    def twins(self) -> list[Twins]:
        return find_twins(self.known)


def comparable(subject: CheckedDocument) -> list[Known]:
    agent = subject.agent
    if subject.info.access == "people":
        return [Known(agent, entry, part, True) for entry, _ in subject.lessons for part in passages(entry.text)]
    return [Known(agent, entry, gist(entry.text, lesson)) for entry, lesson in subject.lessons]
