"""What a model made of each lesson, and how far a tidying got. It stays on this computer, and can be made again."""

import logging
import sqlite3
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Literal

from pydantic import AwareDatetime, Field, ValidationError

from studio.errors import StudioError
from studio.workspace.private_database import TROUBLE, use_database, writing
from studio.workspace.stored import Record, now
from studio.workspace.workspace import Workspace

Truth = Literal["true", "stale", "unsure", "general", "restates"]
TRUTH_LABELS: dict[Truth, str] = {
    "true": "True",
    "stale": "No longer true",
    "unsure": "Unsure",
    "general": "General advice",
    "restates": "Restates the code",
}
_log = logging.getLogger(__name__)
_PATIENCE = 5.0  # Seconds.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS judgements (agent TEXT, lesson TEXT, record TEXT, PRIMARY KEY (agent, lesson));
CREATE TABLE IF NOT EXISTS tidied (agent TEXT, lesson TEXT, PRIMARY KEY (agent, lesson))
"""


class Judgement(Record):
    verdict: Truth
    reason: str
    model: str
    judged: AwareDatetime = Field(default_factory=now)
    path: str = ""  # With `line` and `quote`, a citation that was found to be there.
    line: int = 0
    quote: str = ""
    wording: str = ""  # The whole entry, corrected.
    remove: bool = False
    evidence: dict[str, str] = Field(default_factory=dict)  # A digest of each file that it rests on.


def judgements(workspace: Workspace, agent_id: str) -> dict[str, Judgement]:
    """By lesson id."""
    found = {}
    for lesson, record in _read(workspace, "SELECT lesson, record FROM judgements WHERE agent = ?", agent_id):
        with suppress(ValidationError):
            found[lesson] = Judgement.model_validate_json(record)
    return found


def keep_judgements(workspace: Workspace, agent_id: str, by_lesson: Mapping[str, Judgement]) -> None:
    rows = [(agent_id, lesson, judgement.model_dump_json()) for lesson, judgement in by_lesson.items()]
    _write(workspace, lambda database: database.executemany("REPLACE INTO judgements VALUES (?, ?, ?)", rows))


def tidied_so_far(workspace: Workspace, agent_id: str) -> set[str]:
    """The ids of the lessons that an unfinished tidying has examined."""
    return {lesson for (lesson,) in _read(workspace, "SELECT lesson FROM tidied WHERE agent = ?", agent_id)}


def keep_tidied(workspace: Workspace, agent_id: str, lessons: Collection[str]) -> None:
    def replace(database: sqlite3.Connection) -> None:
        database.execute("DELETE FROM tidied WHERE agent = ?", (agent_id,))
        database.executemany("REPLACE INTO tidied VALUES (?, ?)", [(agent_id, lesson) for lesson in lessons])

    _write(workspace, replace)


def _read(workspace: Workspace, query: str, agent_id: str) -> list[tuple[str, ...]]:
    if not workspace.is_repository or not (file := workspace.private / "examinations.sqlite").exists():
        return []
    try:
        return use_database(file, _SCHEMA, lambda database: database.execute(query, (agent_id,)).fetchall(), _PATIENCE)
    except TROUBLE as error:
        _log.debug("Earlier examinations cannot be read: %s", error)
        return []


def _write(workspace: Workspace, work: Callable[[sqlite3.Connection], object]) -> None:
    def whole(database: sqlite3.Connection) -> None:
        with writing(database):
            work(database)

    try:
        use_database(workspace.private / "examinations.sqlite", _SCHEMA, whole, _PATIENCE)
    except TROUBLE as error:
        raise StudioError(f"What the model examined could not be saved: {error}.") from None
