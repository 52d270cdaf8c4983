"""A verdict at the command line is about what `inbox` showed, and its record says how it was given."""

import json
import os
import subprocess
import sys

import pytest

from studio.workspace import presence
from studio.workspace.records import Verdict
from tests.support.knowledge import CIVIL, EXPERIENCE, LOG, fill, inbox_of, state_of

RULES = "# Rules\n\n- Run the tests.\n- Ask the owner.\n"
READ = RULES + "- The reviewer read this.\n"


@pytest.fixture
def listed(repo, cli):
    repo.commit({"AGENTS.md": RULES})
    repo.write({"AGENTS.md": READ})
    assert [change["number"] for change in cli(repo, "inbox").data[0]["changes"]] == [1]
    return repo


def with_lesson(repo, note):
    record = {"note": note, "updates": [{"added": "Dig deep"}]}
    repo.write({CIVIL: EXPERIENCE[CIVIL].replace('feet"', 'feet", "Dig deep"'), LOG: json.dumps([record])})
    return record


def test_a_number_stays_with_the_change_that_was_shown(listed, cli):
    listed.write({"AGENTS.md": READ.replace("- Run", "- Unseen.\n- Run")})
    for arguments in (["approve", "outside"], ["reject", "outside"], ["approve", "outside", "--only", "2"]):
        assert "Run “inbox”" in cli(listed, *arguments).err
    assert cli(listed, "approve", "outside", "--only", "1").code == 0
    assert listed.committed("AGENTS.md").decode() == READ
    assert "not pending" in cli(listed, "approve", "outside", "--only", "1").err


def test_a_change_that_was_altered_is_refused_until_it_is_shown(listed, cli):
    listed.write({"AGENTS.md": READ.replace("read this", "never read this")})
    before = state_of(listed)
    for verb in ("approve", "reject"):
        for only in (["--only", "1"], []):
            refused = cli(listed, verb, "outside", *only)
            assert refused.code == 1 and "Run “inbox”" in refused.err
    assert state_of(listed) == before
    cli(listed, "inbox")
    assert cli(listed, "approve", "outside", "--only", "1").code == 0


@pytest.mark.parametrize("ending", ["approve", "reject", "git"])
def test_a_listing_that_is_settled_no_longer_binds_a_script(listed, cli, ending):
    if ending == "git":
        listed.commit()
    else:
        assert cli(listed, ending, "outside").code == 0
    listed.write({"AGENTS.md": listed.read("AGENTS.md") + "- Later.\n"})
    assert cli(listed, "approve", "outside").code == 0


def test_an_agents_listing_does_not_stand_in_for_a_persons(listed, cli, monkeypatch):
    def at_a_terminal(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr(presence, "of_this_process", lambda: presence.TERMINAL)
            return cli(listed, *arguments)

    at_a_terminal("inbox")
    listed.write({"AGENTS.md": RULES + "- Unseen.\n"})
    cli(listed, "inbox")
    assert at_a_terminal("approve", "outside", "--only", "1").code == 1
    assert cli(listed, "approve", "outside").code == 0


def test_a_log_record_is_shown_with_its_lesson_and_cannot_change_unseen(repo, cli):
    record = with_lesson(fill(repo, EXPERIENCE), "Shown note")
    assert "Shown note" in cli(repo, "inbox", json=False).out
    (change,) = cli(repo, "inbox").data[0]["changes"]
    assert json.loads(change["log_record"]) == record
    with_lesson(repo, "Another note")
    assert f"{LOG} has an edit" in cli(repo, "approve", "outside", "--only", "1").err


def test_a_verdict_lapses_when_the_log_record_changes(repo):
    with_lesson(fill(repo, EXPERIENCE), "Shown note")
    inbox = inbox_of(repo)
    seen = inbox.get("outside")
    inbox.set_verdicts(seen, {seen.changes[0].id: Verdict(state="approved")})
    assert inbox.pending().verdicts["outside"]
    with_lesson(repo, "Another note")
    assert not inbox.pending().verdicts["outside"]


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal")
def test_history_tells_a_terminal_from_a_script(listed, cli):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "studio", "approve", "outside", "-C", listed.path]
    subprocess.run(command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, check=True)
    os.close(ours)
    os.close(theirs)
    listed.write({"AGENTS.md": READ + "- Later.\n"})
    cli(listed, "inbox")
    cli(listed, "approve", "outside")
    assert [event["via"] for event in cli(listed, "history", ".").data][:3] == ["unattended", "terminal", None]
    told = cli(listed, "history", ".", json=False).out
    assert "approved unattended, in the name of Test Curator" in told and "by Test Curator at a terminal" in told
