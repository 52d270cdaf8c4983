"""Each limit on documents and proposals from both sides, through the command, under caps on memory and time.

STUDIO_FULL_SIZE=1 adds the slow ones.
"""

import json
import os
import subprocess
import sys

import pytest

from studio.knowledge import tiling
from studio.knowledge.applying import apply
from studio.knowledge.document import File, InMemory, parse
from studio.knowledge.entry_diff import diff
from tests.support.knowledge import CIVIL, EXPERIENCE, add, fill

slow = pytest.mark.skipif(not os.environ.get("STUDIO_FULL_SIZE"), reason="set STUDIO_FULL_SIZE=1")
MB = 2**20


def capped(repo, *arguments, megabytes=300, seconds=30):
    if sys.platform != "linux":
        pytest.skip("the caps need prlimit, which only Linux has")
    caps = ["prlimit", f"--data={megabytes * MB}", f"--cpu={seconds}"]
    command = [*caps, sys.executable, "-m", "studio", *arguments, "-C", repo.path]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def padded(start, end, size):
    return start + "x" * (size - len(start + end)) + end


def nested(depth):
    return "[" * depth + "]" * depth


def assert_opens_at_the_limit_only(repo, path, make, limit, named, **caps):
    """Both files are in one workspace, so the refused one is also seen to hide no other."""
    tree = {"identity/soul.json": "{}", CIVIL: "{}"} if path == CIVIL else {}
    for folder, size in (("at", limit), ("over", limit + 1)):
        repo.write({f"{folder}/{name}": text for name, text in (tree | {path: make(size)}).items()})
    done = capped(repo, "list", **caps)
    assert done.returncode == 0
    assert f"  at/{path}\n" in done.stdout
    [warning] = done.stderr.splitlines()
    assert f"over/{path}" in warning and f"limit of {named}" in warning


@pytest.mark.parametrize(
    ("path", "make", "limit", "named"),
    [
        (CIVIL, lambda size: padded('{"learned": ["', '"]}', size), 8 * MB, "8 MB"),
        ("AGENTS.md", lambda size: padded("## Tip: Long\n\n", "\n", size), 8 * MB, "8 MB"),
        (CIVIL, nested, 64, "64"),
        ("AGENTS.md", lambda depth: "- " * depth + "deep\n", 64, "64"),
    ],
)
def test_a_documents_size_and_depth(repo, path, make, limit, named):
    assert_opens_at_the_limit_only(repo, path, make, limit, named)


@slow
@pytest.mark.parametrize(
    ("path", "make", "limit"),
    [
        (CIVIL, lambda values: '{"learned": [0' + ",0" * (values - 3) + "]}", 1_000_000),
        ("AGENTS.md", lambda blocks: "a\n\n" * (blocks - 999_999) + "- a\n" * 499_999, 1_000_000),
        ("AGENTS.md", lambda lines: "a\n" * lines, 2_000_000),
    ],
)
def test_a_documents_parts(repo, path, make, limit):
    assert_opens_at_the_limit_only(repo, path, make, limit, f"{limit:,}", megabytes=1500, seconds=120)


def test_millions_of_bullets_are_refused_unread(repo):
    repo.write({"AGENTS.md": "- a\n" * (2 * MB)})
    assert "limit of 2,000,000 lines" in capped(repo, "list").stderr


@slow
@pytest.mark.parametrize(
    ("make", "limit", "named"),
    [
        (lambda n: json.dumps({"updates": [add(CIVIL, "Rock", f"field_{at}") for at in range(n)]}), 2000, "2,000"),
        (lambda size: json.dumps({"updates": [add(CIVIL, "Rock", "learned")]}).ljust(size), 16 * MB, "16 MB"),
        (lambda n: f'{{"x": {nested(n - 1)}, "updates": [{json.dumps(add(CIVIL, "Rock", "learned"))}]}}', 64, "64"),
    ],
)
def test_a_proposals_changes_size_and_depth(repo, tmp_path, make, limit, named):
    fill(repo, EXPERIENCE)
    file = tmp_path / "proposal.json"
    file.write_text(make(limit + 1), "utf-8")
    refused = capped(repo, "propose", file)
    assert refused.returncode == 1 and f"limit of {named}" in refused.stderr
    file.write_text(make(limit), "utf-8")
    assert capped(repo, "propose", file).returncode == 0


def changes_between(old, new):
    changes = diff(parse("a.json", old), parse("a.json", new))
    assert apply(changes, InMemory({"a.json": File(old)})) == {"a.json": File(new)}
    return changes


@pytest.mark.parametrize("indent", [None, 2])
def test_new_fields_in_a_row_take_one_reading_and_keep_the_files_style(monkeypatch, indent):
    monkeypatch.setattr(tiling, "_MOST_REREAD", 0)
    new = {"a": 1, "b": 2, "c": ["x", "y"], "d": {"e": {"f": 3, "g": ["z"]}, "h": 4}, "i": 5, "z": 6}
    changes = changes_between(*(json.dumps(value, indent=indent).encode() for value in ({"a": 1, "z": 6}, new)))
    assert [(change.action, change.touch_ups) for change in changes] == [("add", ())] * 7


def test_too_many_scattered_fields_are_refused_or_shown_as_the_whole_file(monkeypatch, repo, cli, tmp_path):
    monkeypatch.setattr(tiling, "_MOST_REREAD", 0)
    old, new = b'{"a": {"x": 1}, "b": {"x": 1}}', b'{"a": {"x": 1, "y": 2}, "b": {"x": 1, "y": 2}}'
    assert [change.action for change in changes_between(old, new)] == ["replace"]
    file = tmp_path / "proposal.json"
    file.write_text(json.dumps({"updates": [add(CIVIL, "Rock", "a.y"), add(CIVIL, "Clay", "b.y")]}), "utf-8")
    assert "smaller batches" in cli(fill(repo, EXPERIENCE | {CIVIL: old}), "propose", file).err
