"""What format 1 has gained besides records: databases, kept files, a plain folder's history and tools' settings."""

import hashlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

import studio
from studio.actions.connecting import connect
from studio.actions.recalling import closest_lessons
from studio.connections.program import shell_words
from studio.connections.tools import TOOL_SETUPS
from studio.knowledge.log_format import updates_in
from studio.serving import conversations
from studio.user_files import data_folder
from studio.workspace import examinations, usage
from tests.support.knowledge import CIVIL, TREE, inbox_of
from tests.support.workspaces import Folder
from tests.test_format_1 import ADDED_LATER, FIXTURE

PRIVATE = ADDED_LATER / "private"
BILLING, LESSON, MOMENT = ".claude/agents/billing", "6c3f3a100ff6", datetime(2026, 12, 25, 12, tzinfo=UTC)


@pytest.fixture
def stored(repo):
    for folder in (FIXTURE, ADDED_LATER):
        shutil.copytree(folder / "workspace", repo.path, dirs_exist_ok=True)
    repo.commit()
    shutil.copytree(PRIVATE, private := repo.path / ".git/studio")
    for script in private.glob("*.sql"):
        with closing(sqlite3.connect(script.with_suffix(".sqlite"))) as database:
            database.executescript(script.read_text("utf-8"))
    yield repo.open()
    assert not list(private.glob("*.damaged"))


def test_every_database_is_in_the_fixture():
    sources = Path(studio.__file__).parent.rglob("*.py")
    named = {name for file in sources for name in re.findall(r'"([\w-]+)\.sqlite"', file.read_text("utf-8"))}
    assert named == {script.stem for script in PRIVATE.glob("*.sql")}


def test_counts_and_reports_open_with_every_value(stored):
    assert usage.lesson_counts(stored) == {LESSON: usage.Counts(7, 2, 1, MOMENT)}
    assert usage.last_asked(stored) == {"claude": MOMENT}
    report = usage.WrongReport(BILLING, "They last an hour.", "claude", MOMENT)
    assert usage.wrong_reports(stored) == {LESSON: [report]}


def test_judgements_and_an_unfinished_tidying_open_with_every_value(stored):
    written = json.loads(re.search(r"\{.*\}", (PRIVATE / "examinations.sql").read_text("utf-8"))[0])
    assert examinations.judgements(stored, BILLING)[LESSON].model_dump(mode="json") == written
    assert examinations.tidied_so_far(stored, BILLING) == {LESSON}


def test_a_hook_remembers_its_conversation(stored, monkeypatch):
    monkeypatch.setattr(conversations, "time", SimpleNamespace(time=MOMENT.timestamp))
    memory = conversations.ConversationMemory(stored, "first")
    assert (memory.given(), memory.take_task("billing")) == ({LESSON}, "Renew tokens")


def test_an_index_of_another_commit_catches_up(stored):
    assert [lesson.title for lesson in closest_lessons(stored, "cents floats", 5)] == ["Gotcha: Cents"]


def test_a_real_prompt_still_says_which_entries_it_had(stored):
    snapshot = stored.snapshot()
    prompt = snapshot.real_prompts[TREE]
    assert all(map(prompt.knows, entries := snapshot.document(CIVIL).entries))
    assert [entry.text for entry in entries if not prompt.misses(entry)] == [prompt.text] == ["Pipes slope downhill"]


def test_an_interrupted_write_ends_and_kept_text_and_a_removed_worktrees_edits_come_up(stored, repo):
    assert (stored.private / "log-records/finished.json").read_bytes() == b"{}\n"
    inbox = inbox_of(repo)
    assert [(each.change.after, each.decided) for each in inbox.overwritten(stored.snapshot())] == [
        ("Written late", MOMENT)
    ]
    assert "My edits in the removed worktree topic" in [proposal.title for proposal in inbox.pending().proposals]


def test_the_records_that_continue_a_full_log_give_their_reasons(stored, repo, cli):
    events = cli(repo, "history", CIVIL).data
    assert "Water does." in [event["reasoning"] for event in events]
    [update] = updates_in(json.loads((PRIVATE / "log-records/0e58a6f9e7a1.json").read_bytes()))
    assert (update.added, update.reasoning) == ("Pipes slope downhill", "Water does.")


def test_a_plain_folder_finds_its_history(tmp_path):
    notes = Folder(tmp_path.resolve() / "notes")
    notes.write({"MEMORY.md": "# Memory\n\n- Tokens expire\n- Retry once\n- Written since\n"})
    digest = hashlib.sha256(os.fsencode(os.path.normcase(notes.path))).hexdigest()[:16]
    history = data_folder() / f"histories/notes-{digest}"
    notes.git("init", "--bare", history)
    with (ADDED_LATER / "history/commits.txt").open("rb") as commits:
        subprocess.run(["git", "--git-dir", history, "fast-import", "--quiet"], stdin=commits, check=True)
    notes.git("--git-dir", history, "read-tree", "main")
    shutil.copytree(ADDED_LATER / "history", history, dirs_exist_ok=True)

    inbox = inbox_of(notes)
    assert inbox.workspace.repository.project == Path("/projects/site")
    assert [each.change.after for each in inbox.decisions()[0].proposals[0].changes] == ["- Retry once"]
    assert [change.after for change in inbox.get("outside").changes] == ["- Written since"]
    assert inbox.approve("outside").approved == 1


@pytest.mark.skipif(os.name == "nt", reason="the fixture's hooks are for a POSIX shell")
@pytest.mark.parametrize("tool", TOOL_SETUPS)
def test_a_connection_can_be_taken_out_again(repo, isolated_user, tool):
    folder, files = repo.open().folder.as_posix(), {}
    for file in ADDED_LATER.glob(f"connected/{tool}*"):
        text = file.read_text("utf-8").replace("-C /projects/site", shell_words(["-C", folder], powershell=False))
        files["." + file.name.replace("-", "/")] = text.replace("/projects/site", folder)
    (home := Folder(isolated_user)).write(files)
    assert len(connect(repo.open(), TOOL_SETUPS[tool], remove=True)) == len(files) > 0
    assert {home.read(name).strip() for name in files} <= {"", "{}"}
