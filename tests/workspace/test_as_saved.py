"""Files as people paste and type them give the clean file's result, or a message that names the cause."""

import unicodedata
from datetime import date

import pytest

from studio.errors import StudioError
from studio.knowledge.config import read_config
from studio.knowledge.document import parse
from studio.knowledge.lesson import read_lesson
from tests.support.knowledge import EXPERIENCE, TREE, add, fill, inbox_of, propose, remove

NO_BREAK = "\xa0"


@pytest.mark.parametrize(
    "text", ["# Notes\n\n## Tip: One\n\nA b.\n\n## Tip: Two\n", "# Notes\n\n## Some\n\n- A b\n1. C\n"]
)
def test_no_break_spaces_hide_no_entry(text):
    clean, pasted = (parse("AGENTS.md", each.encode()) for each in (text, text.replace(" ", NO_BREAK)))
    assert len(clean.entries) == 2
    assert [(e.group, e.start, e.end) for e in pasted.entries] == [(e.group, e.start, e.end) for e in clean.entries]


def test_no_break_spaces_hide_no_field_of_a_lesson():
    text = "## Gotcha: Cents\n**Added**: 2 March 2026\n**Related files**: `a.py`, `b.py`\n\nDivide."
    lesson = read_lesson(text.replace(" ", NO_BREAK))
    assert (lesson.prefix, lesson.added_on, lesson.paths) == ("Gotcha", date(2026, 3, 2), ("a.py", "b.py"))


@pytest.mark.parametrize("typed", [lambda t: unicodedata.normalize("NFD", t), lambda t: t.replace(" ", NO_BREAK)])
def test_a_proposal_finds_names_that_only_look_the_same(repo, typed):
    path = f"{TREE}/disciplines/génie civil.json"
    fill(repo, EXPERIENCE | {"identity/soul.json": '{"name": "Zoë B"}', path: '{"déjà vu": ["Au café", "Rock"]}'})
    updates = remove(typed(path), typed("Au café")), add(typed(path), "Clay", typed("déjà vu"))
    inbox_of(repo).approve(propose(repo, *updates, agent=typed("Zoë B")))
    assert repo.read(path) == '{"déjà vu": ["Rock", "Clay"]}'


def test_only_a_higher_number_is_a_newer_format(repo):
    fill(repo)
    for stated, cause in ((2, "newer"), ("n/a", "must be the number 1"), (0, "must be the number 1")):
        with pytest.raises(StudioError, match=cause):
            propose(repo, add("AGENTS.md", "- New"), format=stated)
        assert cause in read_config(f"format = {stated!r}".encode()).problem
    assert propose(repo, add("AGENTS.md", "- New"), format=None)


@pytest.mark.parametrize(
    ("value", "cause"), [(f"{NO_BREAK}1", "U+00A0"), ("“one”", "straight double quotes"), ("```", "code fence")]
)
def test_what_pasting_left_is_named(value, cause):
    assert cause in read_config(f"loaded = {value}\n".encode()).problem
    assert cause in parse("tone.json", f'{{"style": {value}}}'.encode()).complaint


def test_a_budget_may_be_in_quotes():
    assert read_config(b'[budgets]\nlines = "120"').lines == 120


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("inclde = []", "“inclde” is not a setting; the settings there are include,"),
        ("[budgets]\nline = 3", "in [budgets], “line” is not a setting"),
        ("[budgets]\nlines = true", "budgets.lines must be a whole number above zero"),
        ("[budgets]\nlines = 0", "budgets.lines must be a whole number above zero"),
        ("budgets = 3", "budgets must be a table"),
        ("exclude = [1]", "exclude must be a list of texts"),
        ('[split]\n"a.md" = "h9"', "a.md must be one of whole, h2, h3, list"),
        ('subject = "a\\n{subject}"', "subject must be one line with {subject} in it"),
    ],
)
def test_a_wrong_setting_is_named(text, cause):
    assert cause in read_config(text.encode()).problem


def test_settings_are_read_in_any_letter_case_and_path_spelling():
    config = read_config("Include = '.\\docs\\'\n[SPLIT]\n'./a.md' = 'H3'\n[principles]\nA = 'b'".encode("utf-16"))
    assert (config.include, config.split, config.principles) == (("docs",), {"a.md": "h3"}, {"a": ("b",)})
