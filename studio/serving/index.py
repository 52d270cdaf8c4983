"""The committed lessons of one work tree, in a full-text index that follows HEAD. It can always be built again."""

import logging
import sqlite3
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from studio import __version__
from studio.errors import StudioError
from studio.knowledge.config import CONFIG_PATH
from studio.knowledge.layouts import LINKS, Catalogue, has_known_ending, layout_of
from studio.knowledge.layouts.base import Agent
from studio.knowledge.layouts.expert import DRAFT, iterations_of
from studio.knowledge.paths import name_of
from studio.serving.ranking import columns_of
from studio.text.encoding import encodable
from studio.workspace import Snapshot, Workspace
from studio.workspace.private_database import TROUBLE, use_database, writing
from studio.workspace.usage import lesson_id

T = TypeVar("T")
_log = logging.getLogger(__name__)
_BATCH = 100  # Documents to a transaction, so that other agents are never kept waiting for long.
_FEW_FILES, _FEW_LESSONS = 5_000, 2_000
_SCHEMA = """
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value);
CREATE TABLE IF NOT EXISTS agents (id TEXT, name TEXT, layout TEXT, root TEXT);
CREATE TABLE IF NOT EXISTS documents (path TEXT PRIMARY KEY, version TEXT, unread INT);
CREATE INDEX IF NOT EXISTS unread_documents ON documents (unread);
CREATE TABLE IF NOT EXISTS lessons (
    number INTEGER PRIMARY KEY, id TEXT, agent_id TEXT, agent TEXT, layout TEXT, path TEXT, field TEXT, title TEXT,
    line INT, text TEXT);
CREATE INDEX IF NOT EXISTS lessons_by_path ON lessons (path);
CREATE INDEX IF NOT EXISTS lessons_by_id ON lessons (id);
CREATE INDEX IF NOT EXISTS lessons_by_agent ON lessons (agent_id);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (title, body, files, tokenize = 'porter ascii');
CREATE TABLE IF NOT EXISTS loaded (asker TEXT PRIMARY KEY, lessons TEXT);
CREATE TABLE IF NOT EXISTS doubts (lesson TEXT, path TEXT, message TEXT, PRIMARY KEY (lesson, path, message))
"""


class LessonIndex:
    def __init__(self, workspace: Workspace, database: sqlite3.Connection) -> None:
        self.workspace = workspace
        self.database = database

    def fact(self, name: str, default: Any = None) -> Any:
        row = self.database.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return row[0] if row else default

    def note(self, **facts: object) -> None:
        self.database.executemany("REPLACE INTO facts VALUES (?, ?)", facts.items())

    def agent(self, name: str) -> Agent:
        """Without its documents, unless it takes the path of one to pick it."""
        rows = self.database.execute("SELECT id, name, layout, root FROM agents")
        known = Catalogue(tuple(Agent(key, called, layout, root, ()) for key, called, layout, root in rows))
        try:
            return known.agent(name)
        except StudioError:
            return self.workspace.at().agent(name)

    @property
    def is_whole(self) -> bool:
        return not self._unread()

    @property
    def size(self) -> int:
        return int(self.database.execute("SELECT count(*) FROM lessons").fetchone()[0])

    @property
    def is_small(self) -> bool:
        """Whether looking at the whole workspace is quick enough to make an agent wait for it."""
        return self.fact("files") <= _FEW_FILES and self.size <= _FEW_LESSONS

    def catch_up(self, until: float | None = None) -> None:
        """What HEAD no longer has always goes at once. Reading what is new stops at `until`, and resumes next time."""
        commit = self.workspace.repository.commit_id() or ""
        if (self.fact("commit"), self.fact("version")) != (commit, __version__):
            if self._has_the_same_knowledge(commit):
                self.note(commit=commit)
            else:
                self._list_documents(self.workspace.at())
        while (paths := self._unread()) and (until is None or time.monotonic() < until):
            head = self.workspace.at()
            if (head.revision or "") != self.fact("commit"):
                self._list_documents(head)
            else:
                self._read(head, paths)

    def _unread(self) -> list[str]:
        return [
            row[0] for row in self.database.execute("SELECT path FROM documents WHERE unread = 1 LIMIT ?", (_BATCH,))
        ]

    def _has_the_same_knowledge(self, commit: str) -> bool:
        """Most commits change only code, and asking git that costs the same among any number of files."""
        repository, earlier = self.workspace.repository, self.fact("commit")
        if not (commit and earlier and self.fact("version") == __version__ and repository.commit_id(earlier)):
            return False
        return not any(
            has_known_ending(path) or path.endswith(CONFIG_PATH) or name_of(path) in (*LINKS, DRAFT)
            for path in repository.differing_paths(earlier, commit)
        )

    def _list_documents(self, head: Snapshot) -> None:
        wanted = {
            path: repr((__version__, head.listing[path].id, head.split_of(path), agent.id, agent.name, agent.layout))
            for agent in head.agents
            for path in _served_paths(head, agent)
        }
        run = self.database.executemany
        with writing(self.database):
            known = dict(self.database.execute("SELECT path, version FROM documents"))
            gone = [(path,) for path, version in known.items() if wanted.get(path) != version]
            run("DELETE FROM words WHERE rowid IN (SELECT number FROM lessons WHERE path = ?)", gone)
            run("DELETE FROM lessons WHERE path = ?", gone)
            run("DELETE FROM documents WHERE path = ?", gone)
            run("INSERT OR IGNORE INTO documents VALUES (?, ?, 1)", wanted.items())
            self.database.execute("DELETE FROM agents")
            self.database.execute("DELETE FROM loaded")
            run("INSERT INTO agents VALUES (?, ?, ?, ?)", [(a.id, a.name, a.layout, a.root) for a in head.agents])
            self.note(commit=head.revision or "", version=__version__, files=len(head.listing))

    def _read(self, head: Snapshot, paths: list[str]) -> None:
        read = {path: list(_rows(head, path)) for path in paths if head.info(path)}
        execute = self.database.execute
        with writing(self.database):
            for path in paths if self.fact("commit") == head.revision else ():
                # Another agent may have read it meanwhile.
                if execute("UPDATE documents SET unread = 0 WHERE path = ? AND unread = 1", (path,)).rowcount:
                    for lesson, words in read.get(path, ()):
                        number = execute(
                            "INSERT INTO lessons VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", lesson
                        ).lastrowid
                        execute("INSERT INTO words (rowid, title, body, files) VALUES (?, ?, ?, ?)", (number, *words))


def with_index(workspace: Workspace, work: Callable[[LessonIndex], T], seconds: float | None = None) -> T:
    """`seconds` limits the reading. Where the file is locked or cannot be written, this call has an index to itself."""

    def caught_up(database: sqlite3.Connection) -> T:
        database.execute("PRAGMA synchronous = OFF")
        index = LessonIndex(workspace, database)
        index.catch_up(seconds and time.monotonic() + seconds)
        return work(index)

    try:
        return use_database(workspace.local / "lessons-1.sqlite", _SCHEMA, caught_up, patience=seconds or 5)
    except TROUBLE as error:
        _log.debug("The index of lessons was not used: %s", error)
        return use_database(None, _SCHEMA, caught_up, patience=0)


def _served_paths(head: Snapshot, agent: Agent) -> list[str]:
    """Souls, definitions and logs hold no lessons, and of an expert only the current iteration counts."""
    paths = [info.path for info in agent.documents if info.access in ("open", "sealed") and not info.twin_of]
    if not layout_of(agent).has_iterations:
        return paths
    current = iterations_of(head, agent.root).current
    return [path for path in paths if current and path in current.files]


def _rows(head: Snapshot, path: str) -> Iterator[tuple[tuple[object, ...], tuple[str, str, str]]]:
    agent, info = head.catalogue.documents[path]
    for entry in head.document(path).entries:
        if not entry.literal:
            about = (lesson_id(entry), agent.id, agent.name, agent.layout, path)
            field, title, text = map(encodable, (entry.group, entry.title, entry.text))
            yield (*about, field, title, entry.line, text), columns_of(entry, info.label)
