"""Files as people really save them: each is read the same, and a change leaves every other byte alone."""

import json

import pytest

from studio.errors import StudioError
from studio.knowledge.applying import apply
from studio.knowledge.change import add_entry, edit_entry, remove_entry
from studio.knowledge.document import MAX_DOCUMENT_BYTES, File, InMemory, parse
from studio.text.encoding import ENCODINGS
from studio.text.front_matter import read_front_matter

CLEAN = "# Gotchas\n\n## Gotcha: One\nFirst é.\nMore.\n\n## Gotcha: Two\nSecond.\n"


def after(change, document):
    return apply([change], InMemory({document.path: File(document.data)}))[document.path].data


def titles(text, path="notes.md"):
    return [entry.title for entry in parse(path, text.encode()).entries]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.rstrip("\n").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: b"\xfe\xff" + text.encode("utf-16-be"),
        lambda text: text.encode("utf-16-le"),
        lambda text: text.encode("utf-32-le"),
        lambda text: text.encode("utf-32-be"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("One\n", "One\r\n").replace("More.\n", "More.\r\n").encode(),
    ],
)
def test_encodings_and_line_ends_give_the_same_entries_and_survive_changes(save):
    document = parse("gotchas.md", save(CLEAN))
    assert [e.text for e in document.entries] == [e.text for e in parse("gotchas.md", CLEAN.encode()).entries]
    first = document.entries[0]
    assert after(edit_entry(document, first, first.text.replace("First", "1st")), document) == save(
        CLEAN.replace("First", "1st")
    )
    assert after(add_entry(document, "## Gotcha: Three\nThird."), document) == save(
        CLEAN + "\n## Gotcha: Three\nThird.\n"
    )


def test_a_guessed_encoding_is_named_and_refuses_what_it_cannot_hold():
    document = parse("gotchas.md", CLEAN.encode("cp1252"))
    assert (document.encoding.name, document.encoding.guessed) == ("Windows-1252", True)
    with pytest.raises(StudioError, match="seems to be Windows-1252"):
        after(add_entry(document, "## Gotcha: Дверь"), document)


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_short_and_odd_files_are_read_as_written(codec):
    for text in (
        "",
        "é",
        "Café",
        "“x”\n",
        "×÷§¶ ±±± €€€",
        "- a\0b\n",
        "\x1b[0m\x01 é",
        "# coding: latin-1\né",
        "+/v8 a",
    ):
        document = parse("notes.md", text.encode(codec))
        assert (document.text, document.encoding.encode(text)) == (text, text.encode(codec))


def test_a_file_in_another_encoding_names_the_cause_and_keeps_its_bytes():
    data = "- 確認する。\n".encode("shift_jis")
    document = parse("notes.md", data)
    assert "is not text in UTF-8" in document.complaint
    assert document.encoding.encode(document.text) == data
    assert ENCODINGS["Windows-1252"].encode(document.text) == data  # As an earlier version stored such a file.


@pytest.mark.parametrize("odd", ["\r", "\x0c", "\u2028", "\0"])
def test_only_a_line_feed_ends_a_line(odd):
    document = parse("notes.md", f"- one{odd}- still one{odd}## and no heading\n- two\n".encode())
    assert [(e.text, e.line) for e in document.entries] == [
        (f"- one{odd}- still one{odd}## and no heading", 1),
        ("- two", 2),
    ]
    assert (
        after(remove_entry(document, document.entries[1]), document)
        == f"- one{odd}- still one{odd}## and no heading\n".encode()
    )


def test_fences_quotes_html_and_underlines_hold_no_headings():
    text = "## Real\n```\n## Fenced\n```\n> ## Quoted\n\n<!--\n## Commented\n-->\n\nUnderlined\n---\nmore\n"
    assert titles(text) == ["Real"]


def test_removing_the_second_of_two_with_one_heading_keeps_the_first():
    document = parse("gotchas.md", b"## Same\nfirst\n\n## Same\nsecond\n")
    assert after(remove_entry(document, document.entries[1]), document) == b"## Same\nfirst\n"


@pytest.mark.parametrize("other", ["name: x", "globs: *.ts, src/**", "description: use when: red"])
@pytest.mark.parametrize(
    "title", [">-\n  It's a\n  title", "'It''s a title'", "It's a title # note", "|\n  It's a title"]
)
def test_a_title_is_read_as_yaml_whatever_stands_beside_it(title, other):
    text = f"---\ntitle: {title}\n{other}\n---\n\n## Steps\n"
    assert titles(text) == titles(text.replace("\n", "\r\n")) == ["It's a title"]
    assert read_front_matter(text).values[other.partition(":")[0]] == other.partition(": ")[2]


@pytest.mark.parametrize("line", ["description: use when: red", "name: x\nsource: issue #12"])
def test_a_body_edit_leaves_odd_front_matter_alone(line):
    document = parse("SKILL.md", f"---\n{line}\n---\n\n## Steps\nOld.\n".encode())
    (entry,) = document.entries
    assert after(edit_entry(document, entry, "New."), document) == f"---\n{line}\n---\n\nNew.\n".encode()


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ('{\n\t"a": [\n\t\t"x"\n\t],\n\t"n": 1.50\n}', '{\n\t"a": [\n\t\t"x",\n\t\t"é"\n\t],\n\t"n": 1.50\n}'),
        ('{\n    "a": [],\n    "n": 1.50\n}\n', '{\n    "a": [\n        "é"\n    ],\n    "n": 1.50\n}\n'),
        ('{\n  "a": ["x", "y"],\n  "b": [ ]\n}', '{\n  "a": ["x", "y", "é"],\n  "b": [ ]\n}'),
        ('{"a":["\\u00fc"]}', '{"a":["\\u00fc","\\u00e9"]}'),
        ('{\n  "n": 1\n}\n', '{\n  "n": 1,\n  "a": [\n    "é"\n  ]\n}\n'),
        ("{}\n", '{\n  "a": [\n    "é"\n  ]\n}\n'),
    ],
)
def test_an_item_joins_its_list_in_that_lists_style(before, expected):
    document = parse("a.json", before.encode())
    assert after(add_entry(document, "é", group="a"), document).decode() == expected


def test_nested_objects_and_other_values_are_entries_too():
    text = json.dumps({"a": {"b": ["x", {"k": [1]}], "on": True}}, indent=2)
    found = [(e.group, e.kind, e.literal, e.text) for e in parse("a.json", text.encode()).entries]
    assert found == [
        ("a.b", "item", False, "x"),
        ("a.b", "item", True, json.dumps({"k": [1]}, indent=2)),
        ("a.on", "field", True, "true"),
    ]


@pytest.mark.parametrize(
    ("path", "text", "cause", "line"),
    [
        ("a.json", '{\n"a": ["x",\n"y', "cut short", 3),
        ("a.json", '{\n"a": ["x",]\n}', "comma", 2),
        ("a.json", '{"a": 1,\n"a": 2}', "“a” is repeated", 2),
        ("a.json", "", "empty", 1),
        ("a.json", '{\n<<<<<<< HEAD\n"a": 1\n=======\n"a": 2\n>>>>>>> other\n}', "merge", 2),
        ("a.md", "## A\n<<<<<<< HEAD\nx\n=======\ny\n>>>>>>> other\n", "merge", 2),
    ],
)
def test_a_broken_document_names_the_cause_and_line_and_takes_no_entries(path, text, cause, line):
    document = parse(path, text.encode())
    assert cause in document.problem.cause
    assert document.problem.line == line
    with pytest.raises(StudioError, match=cause):
        after(add_entry(document, "x", group="a"), document)


def test_merge_markers_in_a_fence_are_only_an_example():
    assert titles("## Merging\n```\n<<<<<<< a\n=======\n>>>>>>> b\n```\n") == ["Merging"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("---\ntitle: Whole\n---\n## A: x\n## B: y\n", ["Whole"]),
        ("## About\nwords\n## Learnings\n### One\nx\n### Two\ny\n", ["One", "Two"]),
        ("## 2026-01-02 first\n- a\n- b\n## Other\n- c\n", ["2026-01-02 first", "Other"]),
        ("# T\n## Style\n- a\n  - nested\n## Tests\n1. b\n", ["a", "b"]),
        ("## Style\nA long paragraph of prose.\n- a\n## Tests\nMore prose.\n", ["Style", "Tests"]),
        ("Only prose.\n", ["notes.md"]),
        ("# Empty\n", []),
    ],
)
def test_the_first_matching_rule_splits_a_specialists_markdown(text, expected):
    assert [entry.title for entry in parse("notes.md", text.encode(), "uniform").entries] == expected


def test_many_bullets_under_one_heading_are_each_an_entry():
    assert len(titles("## Lessons\n" + "".join(f"- lesson {n}\n" for n in range(240)))) == 240


@pytest.mark.parametrize(
    ("before", "text", "group", "expected"),
    [
        ("# G\n\n---\n\n## A: x\n", "## B: y", "", "# G\n\n---\n\n## A: x\n\n---\n\n## B: y\n"),
        ("## A: x\n", "# B\n## inner", "", "## A: x\n\n## B\n### inner\n"),
        ("## S\n* a\n\n## T\n* b\n", "c", "s", "## S\n* a\n* c\n\n## T\n* b\n"),
        ("## S\n1. a\n", "b", "", "## S\n1. a\n2. b\n"),
        ("## S\n- a\n", "b", "New", "## S\n- a\n\n## New\n\n- b\n"),
        ("## S\nProse here.\n\n## T\nMore.\n", "- tip", "S", "## S\nProse here.\n\n- tip\n\n## T\nMore.\n"),
        ("Only prose.\n", "More prose.", "", "Only prose.\n\nMore prose.\n"),
    ],
)
def test_a_new_entry_follows_the_files_habits(before, text, group, expected):
    document = parse("notes.md", before.encode())
    assert after(add_entry(document, text, group=group), document).decode() == expected


@pytest.mark.parametrize("text", ["## Gotcha: A\n## Gotcha: B", "## Gotcha: A\n```\nopen", "## Gotcha: A\n<!-- open"])
def test_a_lesson_cannot_split_or_swallow_entries(text):
    document = parse("gotchas.md", CLEAN.encode())
    for change in (add_entry(document, text), edit_entry(document, document.entries[0], text)):
        with pytest.raises(StudioError, match="swallow"):
            after(change, document)


def test_the_size_limit_from_both_sides():
    fits = b"## A: x\n" + b"y" * (MAX_DOCUMENT_BYTES - 8)
    document = parse("gotchas.md", fits, "h2")
    assert len(document.entries) == 1
    assert "8 MB" in parse("gotchas.md", fits + b"y").problem.cause
    with pytest.raises(StudioError, match="8 MB"):
        after(add_entry(document, "## B: z"), document)


def test_the_nesting_limit_from_both_sides():
    assert parse("a.json", b"[" * 64 + b"]" * 64).problem is None
    for depth in (65, 100_000):
        assert "64" in parse("a.json", b"[" * depth + b"]" * depth).problem.cause


@pytest.mark.parametrize("ending", ["\n", "\n\n"])
@pytest.mark.parametrize("text", ["- ✅", "- a\x1b[31mred\x1b[0m", "- Use pnpm." + "\U000e0073" * 13])
def test_odd_utf_8_is_not_taken_for_another_encoding(text, ending):
    document = parse("AGENTS.md", (text + ending).encode())
    assert (document.text, document.encoding.name) == (text + ending, "UTF-8")
