"""What a hook remembers between calls: the lessons that each conversation has had, and the tasks it hands out."""

import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from studio.workspace import Workspace
from studio.workspace.private_database import TROUBLE, use_database, writing

_GIVEN_SECONDS, _TASK_SECONDS = 30 * 24 * 3600, 600
_SCHEMA = """
CREATE TABLE IF NOT EXISTS given (conversation TEXT, lesson TEXT, at REAL, PRIMARY KEY (conversation, lesson));
CREATE INDEX IF NOT EXISTS given_by_age ON given (at);
CREATE TABLE IF NOT EXISTS tasks (conversation TEXT, agent TEXT, task TEXT, at REAL)
"""


class ConversationMemory:
    """Never fails: at worst a lesson is given twice. Without an id, nothing is remembered."""

    def __init__(self, workspace: Workspace, conversation: str) -> None:
        self._file = workspace.private / "given.sqlite"
        self._id = conversation

    def given(self) -> set[str]:
        query = "SELECT lesson FROM given WHERE conversation = ?"
        return {row[0] for row in self._use(lambda database: database.execute(query, (self._id,)))}

    def note_given(self, lessons: Sequence[str]) -> None:
        rows = [(self._id, lesson, time.time()) for lesson in lessons]
        if rows:
            self._use(lambda database: database.executemany("REPLACE INTO given VALUES (?, ?, ?)", rows))

    def forget(self) -> None:
        self._use(lambda database: database.execute("DELETE FROM given WHERE conversation = ?", (self._id,)))

    def note_task(self, agent: str, task: str) -> None:
        row = (self._id, agent, task, time.time())
        self._use(lambda database: database.execute("INSERT INTO tasks VALUES (?, ?, ?, ?)", row))

    def take_task(self, agent: str) -> str:
        """The oldest that waits for a subagent of this kind."""
        oldest = "SELECT min(rowid) FROM tasks WHERE conversation = ? AND agent = ?"
        query = f"DELETE FROM tasks WHERE rowid = ({oldest}) RETURNING task"
        return "".join(row[0] for row in self._use(lambda database: database.execute(query, (self._id, agent))))

    def _use(self, work: Callable[[sqlite3.Connection], sqlite3.Cursor]) -> list[Any]:
        def tidily(database: sqlite3.Connection) -> list[Any]:
            database.execute("PRAGMA synchronous = OFF")
            with writing(database):
                database.execute("DELETE FROM given WHERE at < ?", (time.time() - _GIVEN_SECONDS,))
                database.execute("DELETE FROM tasks WHERE at < ?", (time.time() - _TASK_SECONDS,))
                return work(database).fetchall()

        with suppress(*TROUBLE):
            return use_database(self._file, _SCHEMA, tidily, patience=1) if self._id else []
        return []
