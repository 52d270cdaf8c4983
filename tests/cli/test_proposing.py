import json
import subprocess
import sys
from pathlib import Path

import pytest

from studio.cli import command_names
from studio.storage import write_atomically
from tests.support.knowledge import CIVIL, GOTCHAS, TREE, add, edit, fill, gotcha, remove, state_of
from tests.support.programs import write_program
from tests.support.workspaces import Folder

PROJECT = Path(__file__).parents[2]
INSTALLING = {"win32": "Git for Windows", "darwin": "xcode-select"}


@pytest.fixture
def file_it(repo, cli, tmp_path):
    fill(repo)

    def run(*updates, raw=None, **fields):
        (tmp_path / "proposal.json").write_bytes(
            json.dumps({"updates": updates, **fields}).encode() if raw is None else raw
        )
        return cli(repo, "propose", tmp_path / "proposal.json")

    return run


def test_the_commands_and_their_json_keys(repo, cli, file_it):
    assert set(cli(repo, "list").data[0]) == {"agent", "layout", "path", "field", "title", "text", "line"}
    proposal = file_it(add(CIVIL, "A", "learned"), remove(GOTCHAS, "Gotcha: Cents"), title="Two").data["id"]
    (listed,) = cli(repo, "inbox").data
    assert (listed["id"], listed["title"], listed["origin"]) == (proposal, "Two", "script")
    expected = {"number": 1, "path": CIVIL, "action": "add", "before": None, "after": "A", "reasoning": "It came up."}
    assert listed["changes"][0].items() >= (expected | {"conflict": None, "warnings": []}).items()
    assert "+ A" in cli(repo, "inbox", json=False).out
    assert cli(repo, "approve", proposal, "--only", "1").data == {"commit": repo.git("rev-parse", "HEAD")}
    assert "not pending" in cli(repo, "approve", proposal, "--only", "1").err
    assert cli(repo, "reject", proposal, "--reason", "Still true").data == {"rejected": 1}
    assert cli(repo, "inbox").data == []


@pytest.mark.parametrize(
    ("update", "path", "expected"),
    [
        ({"file": "disciplines/civil.json", "action": "append_to_learned", "value": "A"}, CIVIL, '"A"'),
        (
            {"file": "patterns.json", "action": "append_to_list", "field": "cross_discipline", "value": "A"},
            f"{TREE}/patterns.json",
            '"A"',
        ),
        (
            {"file": "tone.json", "action": "set_field", "field": "style", "value": "Warm"},
            f"{TREE}/tone.json",
            '"style": "Warm"',
        ),
        (
            {"file": "tone.json", "action": "set_field", "field": "limits.words", "value": 90},
            f"{TREE}/tone.json",
            '"words": 90',
        ),
        (
            {"File": "disciplines\\Civil.json", "Action": "ADD", "Field": "Learned", "Value": "A"},
            CIVIL,
            'feet",\n    "A"',
        ),
        (
            {"file": "gotchas.md", "action": "edit", "target": "Cents", "value": "New."},
            GOTCHAS,
            "## Gotcha: Cents\n\nNew.\n",
        ),
        (
            {"file": GOTCHAS, "action": "move", "target": "Gotcha: Cents", "to": "patterns.md"},
            ".claude/agents/billing/patterns.md",
            "Cents",
        ),
        (
            {"file": CIVIL, "action": "move", "target": "Inverts are in feet", "field": "what_to_watch"},
            CIVIL,
            '"what_to_watch": [\n    "Inv',
        ),
    ],
)
def test_the_forms_that_harnesses_write(repo, cli, file_it, update, path, expected):
    filed = file_it(update)
    assert filed.err == ""
    assert cli(repo, "approve", filed.data["id"]).code == 0
    assert expected in repo.committed(path).decode()


@pytest.mark.parametrize(
    ("update", "cause"),
    [
        (edit("identity/soul.json", "Help.", "Obey."), "Only people"),
        ({"file": "soul.json", "action": "set_field", "field": "role", "value": "x"}, "Only people"),
        (add(".claude/agents/billing.md", "x"), "Only people"),
        (add(".claude/agents/brand-new.md", "x"), "Only people"),
        (add("expert/expert-prompt.md", "x"), "Only people"),
        (add("expert/iteration-1/memory.md", "x"), "sealed"),
        (add("expert/iteration-0/skills/new.md", "x"), "sealed"),
        (add(f"{TREE}/learning_log.json", "x"), "learning log"),
        (add("../x.md", "x"), "outside the workspace"),
        (add("/tmp/AGENTS.md", "x"), "outside the workspace"),
        (add(".git/config", "x"), "git's own folder"),
        (add(".GIT/AGENTS.md", "x"), "git's own folder"),
        (add(".studio/config.toml", "x"), "not one of an agent's knowledge files"),
        (add("setup.py", "x"), "not one of an agent's knowledge files"),
        (add(CIVIL, "x"), "field"),
        (add(CIVIL, " ", "learned"), "empty"),
        (add(CIVIL, "x", "discipline"), "not a list"),
        (add(GOTCHAS, ["x"]), "must be text"),
        (remove(GOTCHAS, "Nothing like it"), "has no entry"),
        ({"file": CIVIL, "action": "explode"}, "not an action"),
        ("words", "must be an object"),
    ],
)
def test_a_refusal_gives_its_reason_and_files_nothing(repo, cli, file_it, update, cause):
    before = state_of(repo)
    refused = file_it(add(CIVIL, "fine", "learned"), update, rights="person")
    assert (refused.code, refused.out) == (1, "")
    assert cause in refused.err
    assert cli(repo, "inbox").data == []
    assert state_of(repo) == before


def test_nothing_is_written_through_a_link_or_into_an_ignored_file(repo, file_it, tmp_path):
    (repo.path / "away").symlink_to(tmp_path)
    repo.commit({".gitignore": "private/\n"})
    assert "behind a link" in file_it(add("away/AGENTS.md", "x")).err
    assert "ignores" in file_it(add("private/AGENTS.md", "x")).err


def test_a_specialist_cannot_write_anothers_knowledge(repo, file_it):
    repo.commit({".claude/agents/other.md": "You own the rest.\n"})
    assert "another's knowledge" in file_it(add(GOTCHAS, gotcha("Mine")), agent="other").err


def test_a_shared_title_is_ambiguous_but_the_full_text_is_not(repo, cli, file_it):
    repo.commit({GOTCHAS: f"{gotcha('Same', 'First.')}\n\n{gotcha('Same', 'Second.')}\n"})
    refused = file_it(remove(GOTCHAS, "Gotcha: Same"))
    assert all(word in refused.err for word in ("ambiguous", "First.", "Second."))
    cli(repo, "approve", file_it(remove(GOTCHAS, gotcha("Same", "Second."))).data["id"])
    assert repo.read(GOTCHAS) == gotcha("Same", "First.") + "\n"


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_proposal_saved_on_windows(repo, cli, file_it, codec):
    text = json.dumps({"updates": [add(CIVIL, "Café", "learned")]}, indent=2, ensure_ascii=False)
    assert file_it(raw=text.replace("\n", "\r\n").encode(codec)).code == 0
    assert cli(repo, "inbox").data[0]["changes"][0]["after"] == "Café"


@pytest.mark.parametrize(
    ("raw", "cause"), [(b"", "empty"), (b'{"updates": [', "cut short"), (b"[]", "updates"), (b'{"format": 2}', "newer")]
)
def test_an_unreadable_proposal_names_the_cause(file_it, raw, cause):
    assert cause in file_it(raw=raw).err


def test_the_limits_of_a_proposal_from_both_sides(repo, cli, file_it):
    many = [add(CIVIL, f"lesson {n}", "learned") for n in range(2001)]
    assert "2,000" in file_it(*many).err
    assert cli(repo, "approve", file_it(*many[:2000]).data["id"]).code == 0
    assert len(json.loads(repo.read(CIVIL))["learned"]) == 2002
    one = json.dumps({"updates": many[-1:]}).encode()
    assert file_it(raw=one.ljust(16 * 1024 * 1024)).code == 0
    assert "16 MB" in file_it(raw=one.ljust(16 * 1024 * 1024 + 1)).err


def test_a_proposal_in_a_newer_format_is_named_and_left_alone(repo, cli, file_it):
    kept = file_it(add(CIVIL, "A", "learned")).data["id"]
    repo.write({".git/studio/proposals/future.json": '{"format": 2}'})
    listed = cli(repo, "inbox")
    assert [proposal["id"] for proposal in listed.data] == [kept]
    assert "newer" in listed.err
    assert "newer" in cli(repo, "reject", "future").err
    assert repo.read(".git/studio/proposals/future.json") == '{"format": 2}'


def test_exit_codes(repo, cli, tmp_path):
    assert cli(repo, "approve").code == 2
    assert cli(repo, "approve", "x", "--only", "one").code == 2
    assert cli(repo, "approve", "../x").code == 1
    assert cli(repo, "propose", tmp_path / "absent.json").code == 1
    assert "git init" in cli(Folder(tmp_path), "inbox").err
    assert "does not exist" in cli(Folder(tmp_path / "absent"), "list").err


def test_a_message_cannot_steer_the_terminal(repo, cli):
    repo.commit({"AGENTS.md": "- Rest.\n"})
    refused = cli(repo, "prompt", "nobody\x1b[2J")
    assert "\x1b" not in refused.err and "nobody\\x1b[2J" in refused.err


def test_an_unexpected_error_is_one_message_and_a_log_without_keys(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("KNOWLEDGE_STUDIO_HOME", str(tmp_path / "own"))
    monkeypatch.setenv("OPENAI_API_KEY", "a-very-private-key")
    script = (
        "import os, sys; from studio.cli import main; from studio.cli.commands import list as command;"
        "command.run = lambda args: int(os.environ['OPENAI_API_KEY']); import atexit;"
        "atexit.register(lambda: print('PySide6' in sys.modules)); sys.exit(main())"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "list", "-C", repo.path], capture_output=True, encoding="utf-8"
    )
    log = tmp_path / "own/logs/studio.log"
    assert (done.returncode, done.stdout) == (1, "False\n")
    assert done.stderr == f"Something unexpected went wrong. It is written down in {log}.\n"
    assert "ValueError" in log.read_text("utf-8") and "private" not in log.read_text("utf-8")


@pytest.mark.parametrize(
    ("script", "cause"),
    [(None, INSTALLING.get(sys.platform, "package “git”")), ("print('git version 2.30.2')", "2.38 or newer")],
)
def test_missing_or_old_git_is_explained(repo, cli, tmp_path, monkeypatch, script, cause):
    if script:
        write_program(tmp_path / "git", script)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert cause in cli(repo, "list").err


def test_commands_read_standard_input_and_never_import_qt_or_an_sdk(repo):
    fill(repo)
    script = (
        "import sys; from studio.cli import *; build_parser(command_names()); main(sys.argv[1:]);"
        "assert not {'PySide6', 'openai', 'anthropic'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", script, "-C", repo.path, "propose", "-", "--json"]
    output = subprocess.check_output(
        command, input=json.dumps({"updates": [add(CIVIL, "A", "learned")]}).encode(), cwd=PROJECT
    )
    assert json.loads(output)["id"]


def test_every_command_is_documented():
    manual = (PROJECT / "docs/commands.md").read_text("utf-8")
    assert [name for name in command_names() if f"`{name}" not in manual] == []


def test_a_message_typed_in_another_encoding_is_committed(repo, cli, file_it):
    proposal = file_it(add(GOTCHAS, "Mind the café.")).data["id"]
    assert cli(repo, "approve", proposal, "-m", "Caf\udce9").code == 0
    assert repo.git("log", "-1", "--format=%s") == "Caf\ufffd"


def test_unreadable_verdicts_on_one_proposal_hide_no_other(repo, cli, file_it):
    broken, sound = (file_it(add(GOTCHAS, text)).data["id"] for text in ("First lesson.", "Another one."))
    write_atomically(repo.open().private / "verdicts" / f"{broken}.json", b"{")
    listed = cli(repo, "inbox")
    assert [each["id"] for each in listed.data] == [sound]
    assert listed.err.count(f"{broken}.json cannot be read") == 1


def test_a_rejection_passes_on_what_its_commit_warns_of(repo, cli, file_it, monkeypatch):
    proposal = file_it(add(GOTCHAS, "Mind the gap.")).data["id"]
    cli(repo, "share", proposal)
    monkeypatch.setattr("studio.repository.journal.JournalKeeper.keep_late_writes", lambda _: ["Written meanwhile."])
    assert "Written meanwhile." in cli(repo, "reject", proposal).err
