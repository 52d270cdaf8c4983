"""Each limit on what people bring, from both sides, through the command, under caps on memory and time.

STUDIO_FULL_SIZE=1 adds the slow ones.
"""

import json
import os
import shlex
import subprocess
import sys
from unittest.mock import Mock

import pytest

from studio.connections import planning
from studio.knowledge import section_tiling, tiling
from studio.knowledge.applying import apply
from studio.knowledge.document import File, InMemory, parse
from studio.knowledge.entry_diff import diff
from tests.support.knowledge import CIVIL, EXPERIENCE, add, fill

slow = pytest.mark.skipif(not os.environ.get("STUDIO_FULL_SIZE"), reason="set STUDIO_FULL_SIZE=1")
MB = 2**20


def capped(repo, *arguments, megabytes=300, seconds=30, typed=None):
    if sys.platform != "linux":
        pytest.skip("the caps need prlimit, which only Linux has")
    caps = ["prlimit", f"--data={megabytes * MB}", f"--cpu={seconds}"]
    command = [*caps, sys.executable, "-m", "studio", *arguments, "-C", repo.path]
    return subprocess.run(command, input=typed, capture_output=True, encoding="utf-8")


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


@pytest.mark.parametrize(("most", "actions", "readings"), [(2000, {"add"}, 20), (500, {"replace"}, 0)])
def test_too_many_new_headings_are_shown_as_the_whole_file_without_trying(monkeypatch, most, actions, readings):
    monkeypatch.setattr(tiling, "_MOST_REREAD", most)
    read = Mock(wraps=section_tiling.read_sections)
    monkeypatch.setattr(section_tiling, "read_sections", read)
    old = "## Last\n\n- Stays.\n"
    new = "".join(f"## Topic {n}\n\n- Lesson {n}.\n\n" for n in range(10)) + old
    changes = diff(parse("AGENTS.md", old.encode()), parse("AGENTS.md", new.encode()))
    assert {change.action for change in changes} == actions and read.call_count == readings


def test_too_many_scattered_fields_are_refused_or_shown_as_the_whole_file(monkeypatch, repo, cli, tmp_path):
    monkeypatch.setattr(tiling, "_MOST_REREAD", 0)
    old, new = b'{"a": {"x": 1}, "b": {"x": 1}}', b'{"a": {"x": 1, "y": 2}, "b": {"x": 1, "y": 2}}'
    assert [change.action for change in changes_between(old, new)] == ["replace"]
    file = tmp_path / "proposal.json"
    file.write_text(json.dumps({"updates": [add(CIVIL, "Rock", "a.y"), add(CIVIL, "Clay", "b.y")]}), "utf-8")
    assert "smaller batches" in cli(fill(repo, EXPERIENCE | {CIVIL: old}), "propose", file).err


def test_connect_never_takes_settings_past_the_limit_at_which_it_could_not_disconnect(
    monkeypatch, repo, cli, isolated_user
):
    (settings := isolated_user / ".cursor/mcp.json").parent.mkdir()
    settings.write_bytes(theirs := b'{"mcpServers": {}}')
    cli(repo, "connect", "cursor")
    monkeypatch.setattr(planning, "_SIZE_LIMIT", connected := settings.stat().st_size)
    assert cli(repo, "connect", "cursor", "--remove").code == 0
    monkeypatch.setattr(planning, "_SIZE_LIMIT", connected - 1)
    assert "over the limit of 50 MB, so nothing was changed" in cli(repo, "connect", "cursor").err
    assert settings.read_bytes() == theirs
    monkeypatch.setattr(planning, "_SIZE_LIMIT", len(theirs) - 1)
    assert "it is over the limit of 50 MB" in cli(repo, "connect", "cursor").err


def test_a_hooks_event(repo):
    repo.commit({"lessons.md": "- Retry refunds with the same key.\n"})
    start = '{"hook_event_name": "UserPromptSubmit", "prompt": "Retry refunds with a key", "more": "'
    at, over = (capped(repo, "hook", "claude", typed=padded(start, '"}', 16 * MB + more)) for more in (0, 1))
    assert "with the same key" in at.stdout
    assert (over.returncode, over.stdout) == (0, "") and "at most 16 MB" in over.stderr


def test_an_assignment_and_the_figures_of_reviews(repo, cli, tmp_path):
    repo.commit({"README.md": "# Lab\n"})
    file, start = tmp_path / "tier-1.md", "# Tier 1\n\n## Criteria\n\n- One\n\n## Task\n\n"
    file.write_bytes(start.ljust(MB + 1, '"').encode())
    for action in ("import-tiers", "enter"):
        assert "over the limit of 1 MB" in cli(repo, "lab", action, file).err
    file.write_bytes(start.ljust(MB, '"').encode())
    assert cli(repo, "lab", "import-tiers", file).data == {"tiers": ["tier-1"]}
    assert cli(repo, "lab", "grid").err == ""


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_command_that_prints_past_the_limit_is_ended_at_once(repo, stream):
    program = f"import signal, sys; sys.{stream}.write('x' * {8 * MB + 1}); sys.{stream}.flush(); signal.pause()"
    repo.commit({"lessons.md": "- Retry once.\n"})
    done = capped(repo, "observe", "lessons.md", "--run", shlex.join([sys.executable, "-c", program]))
    assert "over the limit of 8 MB" in done.stderr
