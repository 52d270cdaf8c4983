"""What Health holds against the lessons. A check takes longer than a recall, so its result is kept in the index."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace

from studio.errors import StudioError
from studio.serving.index import LessonIndex
from studio.serving.ranking import Recalled
from studio.workspace.private_database import writing
from studio.workspace.usage import wrong_reports

_log = logging.getLogger(__name__)
_DOUBTING = ("missing-file", "vanished-name", "dead-command", "conflict", "reported-wrong")
_REPORTED = "An agent reported this as wrong, and nobody has looked into that yet."  # Its note is unreviewed text.
_BETWEEN_LARGE_CHECKS = 3600
_BETWEEN_ATTEMPTS = 60


def check_if_due(index: LessonIndex, *, large_too: bool) -> None:
    """A small workspace is checked at each commit, and a large one at most hourly."""
    now, commit = time.time(), index.fact("commit")
    if not commit or index.fact("checked commit") == commit or not index.is_whole:
        return
    if not (index.is_small or (large_too and now - index.fact("checked", 0) > _BETWEEN_LARGE_CHECKS)):
        return
    with writing(index.database):
        if index.fact("checking") == commit and now - index.fact("began") < _BETWEEN_ATTEMPTS:
            return  # Another agent is at it.
        index.note(checking=commit, began=now)
    from studio.checks.run import check

    try:
        findings = check(index.workspace, index.workspace.at(), rules=_DOUBTING).findings
    except StudioError as error:
        _log.debug("The lessons were not checked: %s", error.message)
        return
    rows = [
        (each.locator.digest[:12], each.path, _REPORTED if each.rule == "reported-wrong" else each.message)
        for each in findings
        if each.locator and each.severity != "hint"
    ]
    with writing(index.database):
        index.database.execute("DELETE FROM doubts")
        index.database.executemany("INSERT OR IGNORE INTO doubts VALUES (?, ?, ?)", rows)
        index.note(**{"checked commit": commit, "checked": now})


def marker(index: LessonIndex) -> Callable[[Recalled], Recalled]:
    """Gives a lesson its warnings."""
    checked = index.fact("checked", 0)
    reported = {key for key, each in wrong_reports(index.workspace).items() if each[0].at.timestamp() > checked}

    def marked(lesson: Recalled) -> Recalled:
        query = "SELECT message FROM doubts WHERE lesson = ? AND path = ? LIMIT 3"
        found = [row[0] for row in index.database.execute(query, (lesson.id, lesson.path))]
        return replace(lesson, warnings=tuple(dict.fromkeys(found + [_REPORTED] * (lesson.id in reported))))

    return marked
