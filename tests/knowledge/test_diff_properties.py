"""Seeded properties of diff and apply, over generated documents and their mutations."""

import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.knowledge import markdown_spans
from studio.knowledge.applying import apply, attempt
from studio.knowledge.change import add_entry, edit_entry, move_entry, remove_entry
from studio.knowledge.document import File, InMemory, parse
from studio.knowledge.entry_diff import diff
from studio.knowledge.file_diff import compare

WORDS = ["door", "wall", "pipe", "slab", "beam", "sheet", "grid", "roof", "дверь", "墙壁", "café", '"ok"', "a\\b"]
WORDS += [f"word{n}" for n in range(40)]
SEEDS = range(12)
ROUNDS = 40


def sentence(rng):
    return " ".join(rng.choices(WORDS, k=rng.randint(3, 8)))


def mutated(rng, groups):
    groups = {name: list(items) for name, items in groups.items()}
    for _ in range(rng.randint(1, 4)):
        items, other = (groups[rng.choice(list(groups))] for _ in range(2))
        step = rng.choice(["add", "add", "edit", "remove", "move", "twin", "group"])
        if step == "group":
            groups[f"new{rng.randrange(99)}"] = [sentence(rng)]
        elif step == "add" or not items:
            items.insert(rng.randint(0, len(items)), sentence(rng))
        elif step == "edit":
            items[rng.randrange(len(items))] += " " + rng.choice(WORDS)
        elif step == "twin":
            items.append(rng.choice(items))
        else:
            taken = items.pop(rng.randrange(len(items)))
            if step == "move":
                other.insert(rng.randint(0, len(other)), taken)
    return groups


def writer(rng):
    """A path, and a function that writes groups of lessons in one random style."""
    form = rng.choice(["json", "sections", "bullets", "subsections"])
    indent, escapes = rng.choice([None, 2, 4, "\t"]), rng.random() < 0.3
    gap = rng.choice(["\n\n", "\n\n---\n\n", "\n\n\n"])
    ending, line_end = rng.choice(["", "\n", "\n\n"]), rng.choice(["\n", "\r\n"])
    codec = rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"])

    def write(groups):
        if form == "json":
            text = json.dumps({"name": "x", **groups, "deep": {"n": 1.5}}, indent=indent, ensure_ascii=escapes)
        elif form == "sections":
            lessons = [item for items in groups.values() for item in items]
            text = gap.join(["# Notes\n\nAbout.", *(f"## Tip: {item[:14].strip()}\n\n{item}" for item in lessons)])
        else:
            lead, between = ("- ", "\n") if form == "bullets" else ("### ", gap)
            parts = [
                f"## {name} lessons\n\n{between.join(lead + item for item in items)}" for name, items in groups.items()
            ]
            text = "\n\n".join(["# Notes", *(part.rstrip() for part in parts)])
        return (text + ending).replace("\n", line_end).encode(codec)

    return "a.json" if form == "json" else "a.md", write


def pairs(seed):
    rng = random.Random(seed)
    for _ in range(ROUNDS):
        path, write = writer(rng)
        groups = {name: [sentence(rng) for _ in range(rng.randint(0, 5))] for name in ("first", "second")}
        groups["first"].append(sentence(rng))
        yield rng, parse(path, write(groups)), parse(path, write(mutated(rng, groups)))


def applied(changes, document):
    files = apply(changes, InMemory({document.path: File(document.data)}))
    return parse(document.path, files[document.path].data, document.split) if files else document


@pytest.mark.parametrize("seed", SEEDS)
def test_a_diff_gives_the_other_document_byte_for_byte_and_nearly_always_by_entry(seed):
    whole_file = 0
    for _, old, new in pairs(seed):
        for a, b in ((old, new), (new, old)):
            changes = diff(a, b)
            assert applied(changes, a).data == b.data
            whole_file += any(change.on_file for change in changes)
    assert whole_file <= 1


@pytest.mark.parametrize("seed", SEEDS)
def test_approving_part_of_a_diff_and_then_the_rest_arrives_at_the_same_bytes(seed):
    for rng, old, new in pairs(seed):
        some = [change for change in diff(old, new) if rng.random() < 0.5]
        files, conflicts = attempt(some, InMemory({old.path: File(old.data)}))
        assert all(conflict.change.kind == "gap" for conflict in conflicts)
        between = parse(old.path, files[old.path].data) if files else old
        assert applied(diff(between, new), between).data == new.data


@pytest.mark.parametrize("seed", SEEDS)
def test_a_change_touches_no_other_entry_and_its_inverse_restores_the_bytes(seed):
    for rng, document, _ in pairs(seed):
        entry, place = (rng.choice([e for e in document.entries if e.kind != "field"]) for _ in range(2))
        change = rng.choice(
            [
                add_entry(document, "brand new", before=place),
                add_entry(document, "brand new", group=rng.choice([entry.group, "fresh"])),
                edit_entry(document, entry, entry.text + " more"),
                remove_entry(document, entry),
                move_entry(document, entry, document, before=None if place == entry else place),
            ]
        )
        result = applied([change], document)

        def sources(version, but):
            return [(e.group, version.text[e.start : e.end]) for e in version.entries if e.text not in but]

        assert sources(result, {change.before, change.after}) == sources(document, {change.before, change.after})
        assert len(result.entries) - len(document.entries) == {"add": 1, "remove": -1}.get(change.action, 0)
        assert applied(diff(result, document), result).data == document.data


@pytest.mark.parametrize("seed", SEEDS)
def test_comparing_sets_of_files_covers_new_deleted_and_renamed_ones(seed):
    for rng, old, new in pairs(seed):
        moved = "moved/" + old.path
        before, after = rng.choice(
            [
                ({}, {old.path: new}),
                ({old.path: old}, {}),
                ({old.path: old}, {moved: new}),
                ({old.path: old}, {old.path: new, moved: old}),
            ]
        )
        before, after = ({path: File(doc.data) for path, doc in side.items()} for side in (before, after))
        files = apply(compare(InMemory(before), InMemory(after), [*before, *after]), InMemory(before))
        assert {path: file for path, file in (before | files).items() if file} == after


MARKDOWN_PIECES = [
    "## A: b",
    "### c",
    "# t",
    "- x",
    "  - y",
    "1. z",
    "```",
    "---",
    "<!--",
    "-->",
    "> ## q",
    "text",
    "",
    " ## i",
]
MARKDOWN_PIECES += [
    "## Lessons",
    "name: n",
    "\r",
    "\0",
    "\x0c",
    "\u2028",
    "#",
    "===",
    "[a]: b",
    "\t",
    "<<<<<<< a",
    ">>>>>>> b",
]
MARKDOWN_PIECES += ["````", "~~~", "  ```", "\t```", "```rust", "``` `x`", "- ```", "> ```", "    #[derive]", "<div>"]
JSON_PIECES = [
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    '"a"',
    '"b.c"',
    '""',
    '"\\ud83d"',
    "1.50",
    "null",
    " ",
    "\n",
    '"a":',
    '"b":[',
    "NaN",
]
json_values = st.recursive(
    st.none() | st.integers() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "b", "a.b", ""]), inner, max_size=3)
    ),
    max_leaves=8,
)
markdown_texts = st.lists(st.sampled_from(MARKDOWN_PIECES), max_size=14).map("\n".join)
CONTENTS = {
    "a.md": markdown_texts.map(str.encode) | st.binary(max_size=30),
    "a.json": st.one_of(
        st.lists(st.sampled_from(JSON_PIECES), max_size=12).map("".join).map(str.encode),
        json_values.map(lambda value: json.dumps(value).encode()),
        json_values.map(lambda value: json.dumps({"k": value}, indent=2).encode()),
        st.binary(max_size=30),
    ),
}


@pytest.mark.parametrize("path", CONTENTS)
@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_any_bytes_are_read_or_refused_clearly_and_diff_exactly(path, data):
    old, new = (parse(path, data.draw(CONTENTS[path])) for _ in range(2))
    assert old.encoding.encode(old.text) == old.data
    assert old.problem is None or (old.problem.cause and not old.entries)
    sources = [old.text[entry.start : entry.end] for entry in old.entries]
    assert "".join(gap + source for gap, source in zip(old.gaps(), [*sources, ""], strict=True)) == old.text
    assert applied(diff(old, new), old).data == new.data


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(markdown_texts)
def test_the_quick_heading_scan_agrees_with_the_parser(text):
    assert markdown_spans.headings(text) == markdown_spans.MarkdownOutline(text, with_lists=True).headings
