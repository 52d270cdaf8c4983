import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from studio.workspace import usage

FIXTURE = Path(__file__).parents[1] / "fixtures/format-1-added/usage/usage.sql"
LESSON, MOMENT = "6c3f3a100ff6", datetime(2026, 12, 25, 12, tzinfo=UTC)


def test_counts_of_format_1_open_with_every_value(repo):
    workspace = repo.open()
    workspace.private.mkdir(exist_ok=True)
    with closing(sqlite3.connect(usage.usage_file(workspace))) as database:
        database.executescript(FIXTURE.read_text("utf-8"))
    assert usage.lesson_counts(workspace) == {LESSON: usage.Counts(7, 2, 1, MOMENT)}
    assert usage.last_asked(workspace) == {"claude": MOMENT}
    report = usage.WrongReport(".claude/agents/billing", "They last an hour.", "claude", MOMENT)
    assert usage.wrong_reports(workspace) == {LESSON: [report]}
