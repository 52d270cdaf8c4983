"""What Health holds against the lessons. A check takes longer than a recall, so its result is kept in the index."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from studio.errors import StudioError
from studio.serving.index import LessonIndex
from studio.serving.ranking import Recalled
from studio.workspace import Workspace
from studio.workspace.private_database import writing
from studio.workspace.usage import ID_LENGTH, wrong_reports

_log = logging.getLogger(__name__)
_DOUBTING = ("missing-file", "vanished-name", "dead-command", "conflict", "reported-wrong")
_REPORTED = "An agent reported this as wrong, and nobody has looked into that yet."  # Its note is unreviewed text.
_BETWEEN_LARGE_CHECKS = 3600


def check_if_due(index: LessonIndex, *, large_too: bool, seconds: float | None = None) -> None:
    """A small workspace is checked at each commit, and a large one at most hourly.

    A caller with only some `seconds` to spare tries once for each commit, and otherwise keeps the earlier doubts.
    """
    now, commit = time.time(), index.fact("commit")
    if not commit or index.fact("checked commit") == commit or not index.is_whole:
        return
    if not (index.is_small or (large_too and now - index.fact("checked", 0) > _BETWEEN_LARGE_CHECKS)):
        return
    with writing(index.database):
        if seconds and index.fact("tried commit") == commit:
            return
        index.note(**{"tried commit": commit})
    found: list[list[tuple[str, str, str]]] = []
    checker = threading.Thread(target=lambda: found.append(_doubts(index.workspace)), daemon=True)
    checker.start()
    checker.join(seconds)
    for rows in found[:]:
        with writing(index.database):
            index.database.execute("DELETE FROM doubts")
            index.database.executemany("INSERT OR IGNORE INTO doubts VALUES (?, ?, ?)", rows)
            index.note(**{"checked commit": commit, "checked": now})


def _doubts(workspace: Workspace) -> list[tuple[str, str, str]]:
    from studio.checks.run import check

    try:
        findings = check(workspace, workspace.at(), rules=_DOUBTING).findings
    except StudioError as error:
        _log.debug("The lessons were not checked: %s", error.message)
        return []
    return [
        (each.locator.digest[:ID_LENGTH], each.path, _REPORTED if each.rule == "reported-wrong" else each.message)
        for each in findings
        if each.locator and each.severity != "hint"
    ]


def marker(index: LessonIndex) -> Callable[[Recalled], Recalled]:
    """Gives a lesson its warnings."""
    checked = index.fact("checked", 0)
    reported = {key for key, each in wrong_reports(index.workspace).items() if each[0].at.timestamp() > checked}

    def marked(lesson: Recalled) -> Recalled:
        query = "SELECT message FROM doubts WHERE lesson = ? AND path = ? LIMIT 3"
        found = [row[0] for row in index.database.execute(query, (lesson.id, lesson.path))]
        return replace(lesson, warnings=tuple(dict.fromkeys(found + [_REPORTED] * (lesson.id in reported))))

    return marked
