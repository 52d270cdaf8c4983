"""Commit hooks that format, generate or refuse, and other writers who do not wait for them."""

import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from studio.errors import StudioError
from studio.repository import journal, transaction
from studio.review.sources.hook_version import HookVersionWaits
from studio.review.writing import commit_records
from studio.workspace.records import OUTSIDE, Verdict
from tests.support.knowledge import CIVIL, LOG, add, fill, hook, inbox_of, propose, state_of

RULES = "# Rules\n\n- Run the tests.\n- Ask the *owner*.\n"
FORMAT = r"rewrite 's/\*\([a-z]*\)\*/_\1_/' AGENTS.md"
FORMATTERS = {
    "stages": f"{FORMAT}; git add AGENTS.md",
    "refuses": f"grep -q '[*]' AGENTS.md || exit 0; {FORMAT}; echo files were modified; exit 1",
}
RIVAL = "echo '- Written meanwhile.' >> AGENTS.md"


@pytest.fixture
def rules(repo):
    fill(repo).commit({"AGENTS.md": RULES})
    return repo


def pending(repo):
    return [proposal.id for proposal in inbox_of(repo).pending().proposals]


def overwritten(repo):
    inbox = inbox_of(repo)
    return [kept.change.after for kept in inbox.overwritten(inbox.workspace.snapshot())]


def offer_for(repo, proposal_id):
    with pytest.raises(HookVersionWaits) as waiting:
        inbox_of(repo).approve(proposal_id)
    return waiting.value.offer


@pytest.mark.parametrize("staging", ["", "; git add -A"])
def test_an_edit_made_while_a_hook_runs_stays_in_the_file_and_out_of_the_commit(rules, staging):
    hook(rules, "pre-commit", RIVAL + staging)
    inbox_of(rules).approve(propose(rules, add("AGENTS.md", "Lint.")))
    assert rules.committed("AGENTS.md").decode() == RULES + "- Lint.\n"
    assert rules.read("AGENTS.md") == RULES + "- Lint.\n- Written meanwhile.\n"
    assert pending(rules) == [OUTSIDE]


def test_a_refusal_takes_back_only_the_studios_own_lines_and_log_record(rules):
    append = f"""rewrite '$ s/]/, {{"note": "Logged meanwhile"}}]/' {LOG}"""
    hook(rules, "pre-commit", f"{RIVAL}; {append}; exit 1")
    with pytest.raises(StudioError, match="refused"):
        inbox_of(rules).approve(propose(rules, add("AGENTS.md", "Lint."), add(CIVIL, "Dig.", "learned")))
    assert rules.read("AGENTS.md") == RULES + "- Written meanwhile.\n"
    assert json.loads(rules.read(LOG)) == [{"note": "Logged meanwhile"}]
    assert rules.git("diff", "--name-only").split() == ["AGENTS.md", LOG]
    assert rules.git("ls-files", "--others") == ""


def test_ctrl_c_in_a_hook_keeps_the_edit(rules, monkeypatch):
    def interrupted(*_):
        rules.write({"AGENTS.md": rules.read("AGENTS.md") + "- Written meanwhile.\n"})
        raise KeyboardInterrupt

    hook(rules, "pre-commit", "true")
    monkeypatch.setattr(transaction, "run_before_commit", interrupted)
    with pytest.raises(KeyboardInterrupt):
        inbox_of(rules).approve(proposal := propose(rules, add("AGENTS.md", "Lint.")))
    assert rules.read("AGENTS.md") == RULES + "- Written meanwhile.\n"
    assert pending(rules) == [OUTSIDE, proposal]


def test_uncommitted_text_that_a_failing_hook_put_aside_can_be_brought_back(rules):
    rules.write({"AGENTS.md": RULES + "- Never committed.\n"})
    hook(rules, "pre-commit", "git checkout -- AGENTS.md; exit 1")
    with pytest.raises(StudioError, match="refused"):
        inbox_of(rules).approve(propose(rules, add("AGENTS.md", "Lint.")))
    inbox = inbox_of(rules)
    [kept] = [each for each in inbox.overwritten(inbox.workspace.snapshot()) if "Never" in each.change.after]
    assert inbox.rejections() == []
    (rules.path / ".git/hooks/pre-commit").unlink()
    inbox.approve(inbox.bring_back(kept).id)
    assert rules.read("AGENTS.md") == RULES + "- Never committed.\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not replace a file that is open")
def test_text_written_through_a_file_that_was_already_open_is_kept(rules, monkeypatch):
    move = transaction.move_ref
    with (rules.path / "AGENTS.md").open("a", buffering=1, encoding="utf-8") as agent:
        monkeypatch.setattr(transaction, "move_ref", lambda *a: (agent.write("- Through the old file.\n"), move(*a)))
        receipt = inbox_of(rules).approve(propose(rules, add("AGENTS.md", "Lint.")))
    assert "Another program wrote to AGENTS.md" in receipt.warnings[0]
    assert overwritten(rules) == ["- Through the old file."]


def test_a_write_at_the_last_moment_wins(rules, monkeypatch):
    proposal, fsync = propose(rules, add("AGENTS.md", "Lint.")), os.fsync

    def slow_disk(descriptor):
        if list(rules.path.glob(".*.studio-partial")) and "Just" not in rules.read("AGENTS.md"):
            rules.write({"AGENTS.md": RULES + "- Just in time.\n"})
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", slow_disk)
    with pytest.raises(StudioError, match="at this very moment"):
        inbox_of(rules).approve(proposal)
    assert rules.read("AGENTS.md") == RULES + "- Just in time.\n"


@pytest.mark.parametrize("formatter", FORMATTERS)
@pytest.mark.parametrize("again", [False, True])
def test_one_approval_of_a_formatters_version_settles_the_original_with_its_reason(rules, cli, formatter, again):
    hook(rules, "pre-commit", FORMATTERS[formatter])
    proposal, before = propose(rules, add("AGENTS.md", "Lint *always*."), title="Linting"), state_of(rules)
    refusal = cli(rules, "approve", proposal, "--message", "My own words")
    assert (refusal.code, state_of(rules)) == (1, before)
    assert "+ - Lint _always_." in refusal.err
    [offer] = [row for row in cli(rules, "inbox").data if row["origin"] == "hook"]
    assert [(c["after"], c["conflict"], c["warnings"]) for c in offer["changes"]] == [
        ("- Ask the _owner_.", None, []),
        ("- Lint _always_.", None, []),
    ]
    assert cli(rules, "approve", proposal if again else offer["id"]).code == 0
    assert rules.read("AGENTS.md") == "# Rules\n\n- Run the tests.\n- Ask the _owner_.\n- Lint _always_.\n"
    assert (rules.git("status", "--porcelain"), pending(rules)) == ("", [])
    assert rules.git("log", "-1", "--format=%s") == "My own words"
    history = cli(rules, "history", "AGENTS.md", json=False).out
    assert "It came up." in history


def test_a_lesson_is_no_repeat_of_its_formatted_version(rules, cli):
    hook(rules, "pre-commit", FORMATTERS["stages"])
    cli(rules, "approve", propose(rules, add("AGENTS.md", "Keep *names* short in every module.")))
    warned = {row["origin"]: row["changes"][-1]["warnings"] for row in cli(rules, "inbox").data}
    assert "hook" in warned and list(warned.values()) == [[], []]


@pytest.mark.parametrize("formatter", FORMATTERS)
def test_an_outside_edit_lands_through_a_formatter(rules, formatter):
    hook(rules, "pre-commit", FORMATTERS[formatter])
    rules.write({"AGENTS.md": (written := RULES + "- Lint *always*.\n- Left *waiting*.\n")})
    with pytest.raises(HookVersionWaits) as waiting:
        inbox_of(rules).approve(OUTSIDE, [1])
    assert rules.read("AGENTS.md") == written

    if formatter == "stages":
        inbox_of(rules).approve(waiting.value.offer.id)
        assert rules.committed("AGENTS.md").decode().endswith("- Ask the _owner_.\n- Lint _always_.\n")
        assert [change.after for change in inbox_of(rules).get(OUTSIDE).changes] == ["- Left _waiting_."]
    else:  # This one refuses while any line on disk is unformatted, so the other is approved too.
        inbox_of(rules).approve(offer_for(rules, OUTSIDE).id)
        assert rules.committed("AGENTS.md").decode().endswith("- Lint _always_.\n- Left _waiting_.\n")
        assert (rules.git("status", "--porcelain"), pending(rules)) == ("", [])


def test_new_spacing_is_shown_in_whole_lines(rules):
    hook(rules, "pre-commit", f"""rewrite 's/^ *"Dig."/"Dig."/' {CIVIL}; git add {CIVIL}""")
    offer = offer_for(rules, propose(rules, add(CIVIL, "Dig.", "learned")))
    assert [(change.before, change.after) for change in offer.changes] == [('    "Dig."', '"Dig."')]
    inbox_of(rules).approve(offer.id)
    assert '\n"Dig."\n' in rules.committed(CIVIL).decode()


def test_a_formatter_is_not_credited_with_another_writers_line(rules):
    hook(rules, "pre-commit", f"grep -q meanwhile AGENTS.md || {RIVAL}; {FORMATTERS['stages']}")
    offer = offer_for(rules, propose(rules, add("AGENTS.md", "Lint *always*.")))
    assert rules.read("AGENTS.md") == RULES + "- Written meanwhile.\n"
    inbox_of(rules).approve(offer.id)
    assert b"meanwhile" not in rules.committed("AGENTS.md")
    assert [change.after for change in inbox_of(rules).get(OUTSIDE).changes] == ["- Written meanwhile."]


def test_a_promotion_goes_on_once_the_hooks_file_is_accepted(rules, cli):
    inbox_of(rules).approve(propose(rules, add("expert/current/memory.md", "Lesson")))
    hook(rules, "pre-commit", "echo made > INDEX; git add INDEX")
    assert cli(rules, "promote", "expert/iteration-2").code == 1
    inbox_of(rules).approve(next(each for each in pending(rules) if each.startswith("hook-")))
    assert (rules.committed("expert/current"), rules.committed("INDEX")) == (b"iteration-2", b"made\n")
    assert (rules.git("status", "--porcelain"), pending(rules)) == ("", [])


@pytest.mark.parametrize("state", ["approved", "rejected"])
def test_a_generated_file_is_committed_as_it_was_shown_or_left_out(rules, state):
    hook(rules, "pre-commit", "echo run >> .git/runs; grep -c run .git/runs > INDEX; git add INDEX")
    offer, inbox = offer_for(rules, propose(rules, add("AGENTS.md", "Lint."))), inbox_of(rules)
    assert [(change.action, change.path, change.after) for change in offer.changes] == [("create", "INDEX", "1\n")]
    inbox.set_verdicts(offer, {offer.changes[0].id: Verdict(state=state)})
    assert inbox.commit().approved == 1
    assert rules.git("show", "HEAD:INDEX", check=False) == ("1" if state == "approved" else "")
    assert (b"Lint." in rules.committed("AGENTS.md"), pending(rules)) == (True, [])
    commit_records(inbox.workspace, {".studio/marks/a.json": b"{}"}, "Pin")
    assert rules.git("show", "--name-only", "--format=") == ".studio/marks/a.json"


def test_a_hooks_version_of_an_older_commit_is_shown_afresh(rules):
    hook(rules, "pre-commit", "git rev-parse HEAD > INDEX; git add INDEX")
    stale = offer_for(rules, proposal := propose(rules, add("AGENTS.md", "Lint.")))
    rules.git("commit", "--allow-empty", "--no-verify", "-m", "Other work")
    fresh = offer_for(rules, stale.id)
    assert fresh.changes[0].after == rules.git("rev-parse", "HEAD") + "\n"
    assert pending(rules) == [fresh.id, proposal]


def test_a_hook_that_refuses_for_having_respaced_the_records_is_asked_again(rules):
    script = "grep -q '^ ' .studio/decisions/*.json || exit 0; rewrite 's/^  *//' .studio/decisions/*.json; exit 1"
    hook(rules, "pre-commit", script)
    inbox_of(rules).approve(propose(rules, add("AGENTS.md", "Lint.")))
    assert (rules.git("status", "--porcelain"), pending(rules)) == ("", [])


def test_all_that_a_refusing_hook_said_is_shown(rules, cli):
    hook(rules, "commit-msg", r"printf '\033[31mtype may not be empty\033[0m\nGet help\n'; exit 1")
    said = cli(rules, "approve", propose(rules, add("AGENTS.md", "Lint."))).err
    assert said == "The commit-msg hook refused the commit:\ntype may not be empty\nGet help\n"


@pytest.mark.parametrize(
    ("history", "config", "subject"),
    [
        (["Fix the build", "Add a page", "fix: one"], "", "API keys expire."),
        (["feat(ui): a page", "fix!: the build"], "", "docs: api keys expire"),
        ([], 'subject = "chore(agents): {subject}"', "chore(agents): api keys expire"),
        (["feat: a", "feat: b", "feat: c"], 'subject = "[KB] {subject}"', "[KB] API keys expire."),
    ],
)
def test_the_subject_follows_the_config_or_else_the_history(repo, history, config, subject):
    fill(repo).commit({".studio/config.toml": config}, "chore: set up")
    for message in history:
        repo.commit(message=message)
    inbox_of(repo).approve(propose(repo, add("AGENTS.md", "Lint."), title="API keys expire."))
    assert repo.git("log", "-1", "--format=%s") == subject


@pytest.mark.parametrize("failures", [2, 99])
def test_an_index_that_cannot_be_installed_is_retried_then_named_and_mended(rules, monkeypatch, failures):
    proposal, replace, left = propose(rules, add("AGENTS.md", "Lint.")), Path.replace, [failures]

    def held_by_a_scanner(path, target):
        if Path(target).name == "index" and left[0]:
            left[0] -= 1
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", held_by_a_scanner)
    monkeypatch.setattr(journal, "_INDEX_PAUSES", (0, 0, 0))
    warnings = inbox_of(rules).approve(proposal).warnings
    assert ["Access is denied" in warning for warning in warnings] == [True] * (failures > 2)
    if warnings:
        assert subprocess.run(["git", "commit", "-m", "Reverts it"], cwd=rules.path, capture_output=True).returncode
    left[0] = 0
    assert (pending(rules), rules.git("status", "--porcelain")) == ([], "")
    assert b"Lint." in rules.committed("AGENTS.md")


def test_a_tree_that_differs_beyond_the_plan_is_never_committed(rules, monkeypatch):
    proposal, before, prepare = (
        propose(rules, add("AGENTS.md", "Lint.")),
        state_of(rules),
        journal.JournalKeeper.update_index,
    )

    def from_an_empty_index(self, index, *more):
        index.unlink()
        prepare(self, index, *more)

    monkeypatch.setattr(journal.JournalKeeper, "update_index", from_an_empty_index)
    with pytest.raises(StudioError, match="would also change"):
        inbox_of(rules).approve(proposal)
    assert state_of(rules) == before
