"""A new lesson follows the habits of its file or folder."""

from datetime import date

import pytest

from studio.jobs import Control
from studio.knowledge.layouts.base import LessonPlace
from studio.learning.feedback import learn_from_feedback
from studio.learning.lesson_changes import Wording, add_lesson
from studio.learning.targets import Knowledge
from studio.learning.triggers import Feedback
from tests.support.knowledge import inbox_of

MEMORY = ".claude/agent-memory/pilot"
INDEX = "- [Spring tides](feedback_spring_tides.md) — Leave early.\n"
NOTE = "---\nname: Spring tides\ndescription: Leave early.\ntype: project\n---\n\nLeave an hour early.\n"


def learn(repo, path, words):
    workspace = repo.open()
    snapshot = workspace.snapshot()
    given = Feedback(kind="feedback", agent=snapshot.owner(path).id, feedback=words)
    return inbox_of(repo).file(learn_from_feedback(workspace, snapshot, given, None, Control()))


@pytest.mark.parametrize(
    ("text", "group", "added"),
    [
        ("- 2026-01-02: Sail early.\n", "", "- TODAY: Wave.\n"),
        ("- **[2026-01-02]** Sail early.\n", "", "- **[TODAY]** Wave.\n"),
        ("- Sail early. (2026-01-02)\n", "", "- Wave. (TODAY)\n"),
        ("## 2026-01-02 - Tides\n\nSail early.\n", "", "\n## TODAY - Wave\n\nWave.\n"),
        ("## Learnings\n\n### Tides (2026-01-02T10:00Z)\n\nSail.\n", "Learnings", "\n### Wave (TODAY)\n\nWave.\n"),
        ("- 2026-01-02: Sail early.\n- Moor.\n- Rest.\n", "", "- Wave.\n"),
        ("Sail early.\n\n---\n\nMoor late.\n", "", "\n---\n\nWave.\n"),
        ("[2026-01-02] Sail.\n§\n[2026-01-03] Moor.\n", "", "§\n[TODAY] Wave.\n"),
    ],
)
def test_dates_and_dividers(repo, text, group, added):
    repo.commit({"lessons.md": text})
    snapshot = repo.open().snapshot()
    files = snapshot.apply([add_lesson(snapshot, LessonPlace("lessons.md", group), Wording("Wave."))])
    assert files["lessons.md"].data.decode() == text + added.replace("TODAY", date.today().isoformat())


def test_the_second_memory_of_hermes_gets_the_first_divider(repo):
    repo.commit({"memories/MEMORY.md": "Sail early."})
    inbox_of(repo).approve(learn(repo, "memories/MEMORY.md", "Wave.").id)
    assert repo.read("memories/MEMORY.md") == "Sail early.\n§\nWave."


def test_a_new_subject_is_a_note_that_lands_with_its_index_line(repo):
    index, tides = f"{MEMORY}/MEMORY.md", f"{MEMORY}/feedback_spring_tides.md"
    repo.commit({index: INDEX, tides: NOTE})
    assert [change.path for change in learn(repo, index, "Spring tides also flood the ramp.").changes] == [tides]

    inbox_of(repo).approve(learn(repo, index, "Refund tickets: all of them.").id, [1])
    assert repo.committed(f"{MEMORY}/feedback_refund_tickets_all_of_them.md").decode() == (
        '---\nname: "Refund tickets: all of them"\ndescription: "Refund tickets: all of them."\ntype: feedback\n---\n\n'
        "Refund tickets: all of them.\n"
    )
    line = "- [Refund tickets: all of them](feedback_refund_tickets_all_of_them.md) — Refund tickets: all of them.\n"
    assert repo.committed(index).decode() == INDEX + line

    snapshot = repo.open().snapshot()
    offer = Knowledge(snapshot, snapshot.owner(index), "", may_add=True).offer(10_000)
    (target,) = (target for target in offer.targets if target.startswith("start a new note"))
    again = offer.change(target, Wording("Neap tides are safe.", "Spring tides"))
    assert again.path == f"{MEMORY}/feedback_spring_tides_2.md"


def test_a_solution_is_a_note_in_the_category_that_fits(repo):
    note = "---\ntitle: {0}\ncategory: {1}\ncreated: 2026-01-02\nseverity: high\n---\n\n# {0}\n\n{2}\n"
    fog, cards = "docs/solutions/weather/sea-fog.md", "docs/solutions/money/card-readers.md"
    repo.commit(
        {fog: note.format("Sea fog", "weather", "Sound the horn."), cards: note.format("Readers", "money", "A ticket.")}
    )
    (change,) = learn(repo, fog, "Refund every ticket.").changes
    assert change.path == "docs/solutions/money/refund-every-ticket.md"
    assert change.after == (
        f"---\ntitle: Refund every ticket\ncategory: money\ncreated: {date.today()}\n---\n\n"
        "# Refund every ticket\n\nRefund every ticket.\n"
    )
