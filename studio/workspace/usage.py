"""How often each lesson was served, helped or was reported wrong. It stays on this computer, and holds no task."""

import logging
import sqlite3
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from studio.errors import StudioError
from studio.knowledge.entry import Entry, digest_of
from studio.workspace.private_database import TROUBLE, use_database, writing
from studio.workspace.workspace import Workspace

Outcome = Literal["helped", "wrong"]
ID_LENGTH = 12
MOST_NOTES = 5  # Kept for each lesson, the latest.
_log = logging.getLogger(__name__)
_SCHEMA = """
CREATE TABLE IF NOT EXISTS counts (
    lesson TEXT PRIMARY KEY, served INT DEFAULT 0, helped INT DEFAULT 0, wrong INT DEFAULT 0, last_served REAL);
CREATE TABLE IF NOT EXISTS reports (
    lesson TEXT, agent_id TEXT, note TEXT, tool TEXT, at REAL, PRIMARY KEY (lesson, note));
CREATE TABLE IF NOT EXISTS asked (tool TEXT PRIMARY KEY, at REAL)
"""


@dataclass(frozen=True)
class Counts:
    served: int = 0
    helped: int = 0
    wrong: int = 0
    last_served: datetime | None = None


@dataclass(frozen=True)
class WrongReport:
    agent_id: str  # Of the lesson's owner.
    note: str
    tool: str
    at: datetime


def lesson_id(entry: Entry) -> str:
    """It follows a lesson through moves and renames. A new wording is a new lesson, with nothing held against it."""
    return digest_of(entry.text)[:ID_LENGTH]


def usage_file(workspace: Workspace) -> Path:
    return workspace.private / "usage.sqlite"


def lesson_counts(workspace: Workspace) -> dict[str, Counts]:
    """By lesson id."""
    rows = _read(workspace, "SELECT lesson, served, helped, wrong, last_served FROM counts")
    return {key: Counts(served, helped, wrong, last and _moment(last)) for key, served, helped, wrong, last in rows}


def last_asked(workspace: Workspace) -> dict[str, datetime]:
    """By tool, when it last asked for lessons, whether or not any fitted."""
    return {tool: _moment(at) for tool, at in _read(workspace, "SELECT tool, at FROM asked")}


def wrong_reports(workspace: Workspace) -> dict[str, list[WrongReport]]:
    """By lesson id, the newest first."""
    found: dict[str, list[WrongReport]] = {}
    query = "SELECT lesson, agent_id, note, tool, at FROM reports ORDER BY at DESC"
    for key, agent_id, note, tool, at in _read(workspace, query):
        found.setdefault(key, []).append(WrongReport(agent_id, note, tool, _moment(at)))
    return found


def note_served(workspace: Workspace, lessons: Sequence[str], tool: str = "") -> None:
    """Never fails, since the lessons matter more than their counts."""

    def note(database: sqlite3.Connection) -> None:
        database.executemany(
            "INSERT INTO counts (lesson, served, last_served) VALUES (?, 1, ?) "
            "ON CONFLICT DO UPDATE SET served = served + 1, last_served = excluded.last_served",
            [(lesson, time.time()) for lesson in lessons],
        )
        if tool:
            database.execute("REPLACE INTO asked VALUES (?, ?)", (tool, time.time()))

    try:
        if lessons or tool:
            _write(workspace, note, patience=1)
    except TROUBLE as error:
        _log.debug("The served lessons were not counted: %s", error)


def note_outcome(workspace: Workspace, lesson: str, agent_id: str, outcome: Outcome, note: str, tool: str) -> None:
    def keep(database: sqlite3.Connection) -> None:
        database.execute(
            "INSERT INTO counts (lesson, helped, wrong) VALUES (?, ?, ?) "
            "ON CONFLICT DO UPDATE SET helped = helped + excluded.helped, wrong = wrong + excluded.wrong",
            (lesson, outcome == "helped", outcome == "wrong"),
        )
        if outcome == "wrong":
            database.execute("REPLACE INTO reports VALUES (?, ?, ?, ?, ?)", (lesson, agent_id, note, tool, time.time()))
            latest = "SELECT note FROM reports WHERE lesson = :lesson ORDER BY at DESC LIMIT :most"
            named = {"lesson": lesson, "most": MOST_NOTES}
            database.execute(f"DELETE FROM reports WHERE lesson = :lesson AND note NOT IN ({latest})", named)

    try:
        _write(workspace, keep, patience=10)
    except TROUBLE as error:
        raise StudioError(f"The report could not be saved: {error}. Try again shortly.") from error


def _read(workspace: Workspace, query: str) -> list[Any]:
    try:
        if workspace.is_repository and (file := usage_file(workspace)).exists():
            return use_database(file, _SCHEMA, lambda database: database.execute(query).fetchall(), patience=1)
    except TROUBLE as error:
        _log.debug("The counts were not read: %s", error)
    return []


def _write(workspace: Workspace, work: Callable[[sqlite3.Connection], None], patience: float) -> None:
    def write(database: sqlite3.Connection) -> None:
        with writing(database):
            work(database)

    use_database(usage_file(workspace), _SCHEMA, write, patience)


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
