"""What a model wrote reaches the card whole."""

from datetime import date

from studio.knowledge.applying import apply
from studio.knowledge.layouts.base import LessonPlace
from studio.learning.lesson_changes import Wording, add_lesson, relocated, reword_lesson

GOTCHAS, SKILLS = ".claude/agents/pay/gotchas.md", ".claude/skills"
HEAD = "## Gotcha: Retries\n**Added**: 2026-03-02\n**Status**: open\n**Related files**: `pay/ledger.py`"
FILES = {".claude/agents/pay.md": "You handle payments.\n", GOTCHAS: f"# Gotchas\n\n{HEAD}\n\nTry once.\n"}
WHOLE = [
    "### Refunds\n**Added**: 2026-01-05\n**Updated**: 2026-02-01\n**Related files**: `a.py`\n\nTry three times.",
    "### Retries\n\nThree.\n\n### Pauses\n\nLonger each time.",
    "**Updated**: the limit is five now.\n\nIt was three.",
    "Updated: the limit is five now.",
    "**Added**: 2026-01-05 (after the outage)\n**Owner**: billing\n**Updated**: twice\n\nTry three times.",
    "**Related files**:\n- `a.py`\n- `b.py`\n\nTry three times.",
]


def test_a_rewording_and_a_new_lesson_keep_all_that_was_written(repo):
    repo.commit(FILES)
    snapshot, today = repo.open().snapshot(), date.today().isoformat()
    document = snapshot.document(GOTCHAS)
    stamped = HEAD.replace("03-02", f"03-02 | **Updated**: {today}")

    def applied(change):
        assert change.after.encode() in apply([change], snapshot)[GOTCHAS].data
        return change.after

    def reworded(*parts):
        return applied(reword_lesson(snapshot, document, document.entries[0], Wording(*parts)))

    def added(*parts):
        return applied(add_lesson(snapshot, LessonPlace(GOTCHAS), Wording(*parts)))

    for text in WHOLE:
        assert reworded(text) == reworded(text, "Retries") == f"{stamped}\n\n{text}"
        assert added(text, "#12 again") == f"## Gotcha: #12 again\n**Added**: {today}\n\n{text}"
    # What the entry has already is not said twice.
    assert reworded(f"{HEAD}\n\nTry twice.") == reworded("### Retries\nTry twice.") == f"{stamped}\n\nTry twice."
    assert reworded("## Pauses\n\nWait.", "Retries") == f"{stamped}\n\n### Pauses\n\nWait."
    assert added("## Warning: Keys\n**Added**: 1999-01-01\n**Related files**: `a.py` (the loop)\n\nUse keys.") == (
        f"## Gotcha: Warning: Keys\n**Added**: {today}\n**Related files**: `a.py` (the loop)\n\nUse keys."
    )


def test_a_lesson_that_changes_place_keeps_its_title_and_files(repo):
    patterns = GOTCHAS.replace("gotchas", "patterns")
    repo.commit(
        FILES | {"AGENTS.md": "- Run make.\n", patterns: "## Pattern: Ledger\n**Added**: 2026-03-02\n\nOnce.\n"}
    )
    snapshot = repo.open().snapshot()
    change = add_lesson(snapshot, LessonPlace(GOTCHAS), Wording("Or they double.", "Refunds need a key", ("a.py",)))
    assert relocated(snapshot, change, LessonPlace(patterns)).after == change.after.replace("Gotcha", "Pattern")
    bullet = "- Refunds need a key: Or they double.\n  Related files: `a.py`"
    assert relocated(snapshot, change, LessonPlace("AGENTS.md")).after == bullet
    plain = add_lesson(snapshot, LessonPlace(GOTCHAS), Wording("Use a key."))
    assert relocated(snapshot, plain, LessonPlace("AGENTS.md")).after == "- Use a key."


def test_a_new_skill_keeps_the_front_matter_that_was_written(repo):
    repo.commit(FILES)
    snapshot = repo.open().snapshot()

    def skill(text):
        return add_lesson(snapshot, LessonPlace(SKILLS, "", "skill"), Wording(text, "Pay back")).after

    own = "description: Use when a card is refunded.\nallowed-tools: Read\n---\n\nSteps."
    assert skill(f"---\nname: Other\n{own}") == f"---\nname: pay-back\n{own}\n"
    ruled = "---\nRead this first.\n---\n\nSteps."
    assert skill(ruled) == f'---\nname: pay-back\ndescription: "Pay back"\n---\n\n{ruled}\n'
