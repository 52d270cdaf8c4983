"""Markdown is split section by section."""

import random

import pytest

from studio.errors import StudioError
from studio.knowledge.applying import apply
from studio.knowledge.change import add_entry, edit_entry, move_entry, remove_entry
from studio.knowledge.document import File, InMemory, parse
from studio.knowledge.entry_diff import diff
from studio.knowledge.markdown_spans import HEADING, is_spacing
from studio.review.intake import change_from_update

MIXED = """\
# Harbour

Rules for the harbour's agents.

## Signals

- Sound the horn twice.
- Show a white light.

## Background

The pier was rebuilt.

It follows the tide.

## Commands

Run these from the top:

```sh
make ferry
```

### Testing

Always:

1. Start the kiosk.

### Releasing

Tag the commit.

## Learnings

### Fog

- It comes at dawn.
- It lifts by ten.
"""
BODIES = (
    "",
    "Prose {0}.",
    "Prose {0}.\n\nMore prose {0}, and longer.",
    "- item {0}\n- other {0}\n  - nested",
    "Lead-in {0}:\n\n1. step {0}\n\nAfterword {0}.",
    "Code {0}.\n\n```\n# not a heading {0}\n```",
    "**Added**: 2026-01-02\n\n- detail {0}",
    "| a | b |\n|---|---|\n| {0} | 2 |\n\n---\n\n> quote {0}",
    "<!-- marker -->\n\n- same\n- same",
)
TITLES = ("Rules", "Rules", "Learnings", "Gotcha: tides", "2026-01-02", "Background")


def read(text, name="AGENTS.md"):
    return parse(name, text.encode())


def after(document, *changes):
    files = apply(changes, InMemory({document.path: File(document.data)}))
    return files[document.path].data.decode() if files else document.text


def body(rng):
    return rng.choice(BODIES).format(rng.randrange(10**6))


def section(rng):
    parts = [f"## {rng.choice(TITLES)}", body(rng)]
    for _ in range(rng.choice((0, 0, 1, 3))):
        parts += [f"{'#' * rng.choice((3, 3, 4))} {rng.choice(TITLES)}", body(rng)]
    return "\n\n".join(filter(None, parts)) + "\n\n"


def test_each_section_is_split_as_a_person_would():
    assert [(entry.group, entry.kind, entry.title) for entry in read(MIXED).entries] == [
        ("", "paragraph", "Rules for the harbour's agents."),
        ("Signals", "bullet", "Sound the horn twice."),
        ("Signals", "bullet", "Show a white light."),
        ("", "section", "Background"),
        ("Commands", "paragraph", "Run these from the top:"),
        ("Commands › Testing", "paragraph", "Always:"),
        ("Commands › Testing", "bullet", "Start the kiosk."),
        ("Commands", "section", "Releasing"),
        ("Learnings", "section", "Fog"),
    ]


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        ("MEMORY.md", "---\nname: memory\n---\n\n- a\n- b\n", 2),
        ("style.mdc", "---\ndescription: Style\n---\n- a\n- b\n", 2),
        ("tides.md", "---\nname: Tides\n---\n\n- a\n- b\n", 1),
        ("lessons.md", "# Lessons\n\n### One\nx\n\n### Two\ny\n", 2),
        ("lessons.md", "One.\n\nIts reason.\n\n---\n\nTwo.\n", 2),
        ("MEMORY.md", "One.\n\n- with a list\n§\n## Two\n§\n", 2),
    ],
)
def test_files_of_other_shapes(name, text, count):
    assert len(read(text, name).entries) == count


@pytest.mark.parametrize("seed", range(4))
def test_all_prose_is_in_an_entry_and_an_edit_never_changes_another_section(seed):
    rng = random.Random(seed)
    for _ in range(40):
        parts = [f"# Title\n\n{body(rng)}\n\n", *(section(rng) for _ in range(4))]
        at = rng.randrange(len(parts))
        heading = parts[at].partition("\n")[0]
        rewritten = f"{heading}\n\n" + (section(rng).partition("\n\n")[2] if at else f"{body(rng)}\n\n")
        old, new = read("".join(parts)), read("".join([*parts[:at], rewritten, *parts[at + 1 :]]))

        start = len("".join(parts[:at]))
        others = [
            [(e.kind, e.group, e.text) for e in document.entries if not start <= e.start < start + len(own)]
            for document, own in ((old, parts[at]), (new, rewritten))
        ]
        assert others[0] == others[1]
        left = [line for gap in new.gaps() for line in gap.split("\n")]
        assert all(is_spacing(line) or HEADING.match(line) or line.startswith("<!--") for line in left)
        assert after(old, *diff(old, new)) == new.text


@pytest.mark.parametrize("seed", range(2))
def test_adding_and_removing_lose_nothing_else(seed):
    rng = random.Random(seed)
    for _ in range(60):
        document = read(f"# Title\n\n{body(rng)}\n\n" + "".join(section(rng) for _ in range(3)))
        lines = [line for line in document.text.split("\n") if not is_spacing(line)]
        group = rng.choice(["", "New", *(known.name for known in document.groups)])
        grown = after(document, add_entry(document, rng.choice(["Fresh.", "- Fresh.", "## Fresh"]), group=group))
        assert "Fresh" in grown
        kept = [line for line in grown.split("\n") if not is_spacing(line) and "Fresh" not in line]
        assert [line for line in kept if line != "## New"] == lines
        for entry in rng.sample(document.entries, min(2, len(document.entries))):
            shrunk = after(document, remove_entry(document, entry))
            rest = document.text[: entry.start] + document.text[entry.end :]
            assert shrunk.replace("---", "").split() == rest.replace("---", "").split()


@pytest.mark.parametrize(
    ("group", "text", "old", "new"),
    [
        ("Signals", "Wave.", "light.\n", "light.\n- Wave.\n"),
        ("testing", "Wave.", "kiosk.\n", "kiosk.\n2. Wave.\n"),
        ("Background", "Wave.", "tide.\n", "tide.\n\nWave.\n"),
        ("Releasing", "Wave.", "commit.\n", "commit.\n\nWave.\n"),
        ("Commands", "## Waving\nWave.", "commit.\n", "commit.\n\n### Waving\nWave.\n"),
        ("Learnings", "Wave.", "ten.\n", "ten.\n\n### Wave\n\nWave.\n"),
        ("Manners", "Wave.", "ten.\n", "ten.\n\n## Manners\n\n- Wave.\n"),
        ("", "## Waving\nWave.", "ten.\n", "ten.\n\n## Waving\nWave.\n"),
    ],
)
def test_a_new_entry_takes_the_form_of_its_section(group, text, old, new):
    for line_end in ("\n", "\r\n"):
        document = read(MIXED.replace("\n", line_end))
        expected = MIXED.replace(old, new).replace("\n", line_end)
        assert after(document, add_entry(document, text, group=group)) == expected


def test_entries_move_and_cannot_swallow_others():
    document = read(MIXED)
    _, horn, light, background, *_ = document.entries
    moved = after(document, move_entry(document, light, document, before=horn))
    assert moved == MIXED.replace(f"{horn.text}\n{light.text}", f"{light.text}\n{horn.text}")
    for entry, text in ((horn, "- a\n\n## B"), (background, "## A\nx\n## B\ny"), (background, "# Higher\nx")):
        with pytest.raises(StudioError, match="swallow"):
            after(document, edit_entry(document, entry, text))


def test_prose_that_becomes_a_list_is_one_edit():
    old, new = read(MIXED), read(MIXED.replace("The pier was rebuilt.\n\nIt", "- The pier was rebuilt.\n- It"))
    for one, other in ((old, new), (new, old)):
        (change,) = diff(one, other)
        assert (change.action, change.kind) == ("edit", "section")


def test_dividers_stay_between_memories():
    document = read("One.\n§\nTwo.\n§\nThree.", "MEMORY.md")
    assert after(document, add_entry(document, "Four.")) == "One.\n§\nTwo.\n§\nThree.\n§\nFour."
    left = [after(document, remove_entry(document, entry)) for entry in document.entries]
    assert left == ["Two.\n§\nThree.", "One.\n§\nThree.", "One.\n§\nTwo."]
    with pytest.raises(StudioError, match="§"):
        after(document, add_entry(document, "Four.\n§\nFive."))


def test_a_heading_names_its_whole_section_as_a_target(repo):
    repo.commit({"AGENTS.md": MIXED, "lessons.md": "# Lessons\n\nSail early.\n"})
    snapshot = repo.open().snapshot()

    def result(**update):
        files = snapshot.apply([change_from_update(snapshot, {"file": "AGENTS.md"} | update)])
        return files[update.get("file", "AGENTS.md")].data.decode()

    signals = "## Signals\n\n- Sound the horn twice.\n- Show a white light.\n\n"
    commands = MIXED[MIXED.index("## Commands") : MIXED.index("## Learnings")]
    assert result(action="edit", target="Signals", value="- Wave.") == MIXED.replace(
        signals, "## Signals\n\n- Wave.\n\n"
    )
    assert result(action="remove", target="## Commands") == MIXED.replace(commands, "")
    assert result(action="move", target="Signals", to="lessons.md") == MIXED.replace(signals, "")
    assert result(action="edit", file="lessons.md", value="# Lessons\n\nSail late.") == "# Lessons\n\nSail late.\n"
