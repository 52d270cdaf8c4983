from dataclasses import replace
from datetime import date

import pytest

from studio.knowledge.lesson import Lesson, format_related, read_lesson, rewrite_lesson, shape_lesson
from studio.text.times import read_date

ENTRY = "## Gotcha: Use cents\n**Added**: 2026-03-02\n**Related files**: `a/b.py`\n\nAmounts are whole.\n\nAlways."
PARTS = Lesson("Gotcha", "Use cents", "2026-03-02", "", "`a/b.py`", "Amounts are whole.\n\nAlways.")


def test_reading_and_shaping_agree():
    assert read_lesson(ENTRY) == PARTS
    assert shape_lesson(replace(PARTS, related=format_related(["a/b.py"]))) == ENTRY
    assert shape_lesson(replace(PARTS, title="Gotcha: Use\ncents")) == ENTRY
    assert read_lesson("- Just a bullet") == Lesson(body="- Just a bullet")


@pytest.mark.parametrize(
    "line",
    [
        "**Added**: 2026-03-02 (Updated: 2026-04-01)",
        "**Added**: 2026-03-02, **Updated**: 2026-04-01",
        "**Added:** 2 March 2026 | **Updated**: 2026-04-01 (round 2) | **Status**: Open",
        "**Added**: March 2, 2026\n**Updated**: 2026-04-01",
        "**Added**: 2026/03/02\n**Status**: Open\n**Updated**: 2026-04-01",
    ],
)
def test_spellings_of_the_dates(line):
    text = f"## A\n{line}\n\nBody."
    lesson = read_lesson(text)
    assert (lesson.added_on, lesson.updated_on, lesson.body) == (date(2026, 3, 2), date(2026, 4, 1), "Body.")
    assert rewrite_lesson(text, replace(lesson, updated="2026-05-05")) == text.replace("04-01", "05-05")
    assert "pdated" not in rewrite_lesson(text, replace(lesson, updated=""))


@pytest.mark.parametrize("written", ["03/02/2026", "$(date)", "2026-02-30", "March 2026", "soon"])
def test_an_unclear_date_is_kept_but_not_guessed(written):
    assert read_lesson(f"## A\n**Added**: {written}\n").added == written
    assert read_date(written) is None


@pytest.mark.parametrize(
    ("related", "paths"),
    [
        ("`a/b.py:12-40, 50-60`, `c.py:run()`", ["a/b.py", "c.py"]),
        ("`a/b.rs` (`RefreshEvent`), `a/c.rs` (`label()`, `self.kind`)", ["a/b.rs", "a/c.rs"]),
        ("`a/{b,c}.rs`, `a/*/d.json`, `src/`", ["a/b.rs", "a/c.rs", "a/*/d.json", "src/"]),
        ("Several files in `src/api/` (lines 1-9)", ["src/api/"]),
        ("a/b.py, README.md and [the guide](docs/guide.md#top).", ["a/b.py", "README.md", "docs/guide.md"]),
        ("\n- `мой файл/a.py`\n- `Dockerfile`", ["мой файл/a.py", "Dockerfile"]),
        ("N/A (general principle)", []),
        ("All services, e.g. read/write ones; `Config::load`, https://example.com/a.md", []),
    ],
)
def test_spellings_of_related_files(related, paths):
    assert list(read_lesson(f"## A\n**Related files**: {related}\n\nBody.").paths) == paths


@pytest.mark.parametrize("text", [ENTRY, ENTRY.replace("\n", "\r\n") + "\r\n", "## Bare", "## Bare\nBody\n"])
@pytest.mark.parametrize("part", ["prefix", "title", "added", "updated", "related", "body"])
def test_each_part_can_be_set_alone(text, part):
    lesson = read_lesson(text)
    assert rewrite_lesson(text, lesson) == text
    changed = replace(lesson, **{part: "New"})
    written = rewrite_lesson(text, changed)
    assert read_lesson(written) == changed
    assert ("\r\n" in text) == ("\n" not in written.replace("\r\n", "") and "\r" in written)
    if getattr(lesson, part):
        assert written == text.replace(getattr(lesson, part), "New")


@pytest.mark.parametrize("part", ["prefix", "added", "related", "body"])
def test_each_part_can_be_cleared(part):
    cleared = replace(PARTS, **{part: ""})
    assert rewrite_lesson(ENTRY, cleared) == shape_lesson(cleared)
