"""Reviewing lessons that are committed already: on another branch, and after the fact."""

import itertools
import shutil
import signal
from unittest.mock import Mock

import pytest
from markdown_it import MarkdownIt

from studio.actions import committed
from studio.jobs import Control
from studio.workspace.records import Verdict
from studio.workspace.reviewed import Approvals
from tests.support.faults import EXHAUSTIVE, NEVER_REACHED, kill, needs_fork, run_with_fault
from tests.support.knowledge import add, hook, inbox_of, propose, state_of
from tests.support.workspaces import Folder

RULES = "# Rules\n\n- Run the tests.\n"
LESSONS = "- Lint before pushing.\n- Skip slow checks entirely.\n- Deploy on weekdays only.\n"
REVIEWED = RULES + "- Lint before pushing.\n- Deploy on weekdays only, before noon.\n"


@pytest.fixture
def topic(repo):
    """An agent has committed three lessons with its code, on a branch."""
    repo.commit({"AGENTS.md": RULES, "app.py": "x = 1\n"}, "Start")
    repo.git("switch", "-c", "topic")
    repo.commit({"AGENTS.md": RULES + LESSONS, "app.py": "x = 2\n"}, "Raise x\n\nBecause one was too few.")
    repo.git("switch", "main")
    return repo


def judge(repo, review_id):
    inbox = inbox_of(repo)
    proposal = inbox.get(review_id)
    keep, drop, reword = proposal.changes
    amended = reword.reworded("- Deploy on weekdays only, before noon.")
    verdicts = (
        Verdict(state="approved"),
        Verdict(state="rejected", reason="Unsafe."),
        Verdict(state="approved", amended=amended),
    )
    inbox.set_verdicts(proposal, dict(zip((keep.id, drop.id, reword.id), verdicts, strict=True)))
    return inbox


def test_verdicts_land_on_the_branch_and_nothing_else_changes(topic, cli):
    topic.commit({"other.py": ""})
    topic.write({"AGENTS.md": RULES + "- My own draft.\n"})
    assert [row["id"] for row in cli(topic, "inbox").data] == ["outside"]
    assert [(row["branch"], row["changes"]) for row in cli(topic, "review", "--list").data] == [("topic", 3)]
    review, before, tip = cli(topic, "review", "topic").data["id"], state_of(topic), topic.git("rev-parse", "topic")
    proposal = inbox_of(topic).get(review)
    assert proposal.changes[0].reasoning.startswith("Raise x (Test Curator, ")
    assert "one was too few" in proposal.evidence[0].text
    receipt = judge(topic, review).commit([review])
    assert (receipt.branch, receipt.approved, receipt.rejected, state_of(topic)) == ("topic", 2, 1, before)
    assert (topic.git("rev-parse", "topic^"), topic.committed("AGENTS.md", "topic").decode()) == (tip, REVIEWED)
    assert [path.split("/")[0] for path in topic.git("diff", "--name-only", tip, "topic").split()] == [
        ".studio",
        "AGENTS.md",
    ]
    assert (cli(topic, "review", "topic").data["id"], cli(topic, "review", "--list").data) == (None, [])


def test_a_lesson_is_checked_against_the_code_that_came_with_it(topic, cli):
    topic.git("switch", "topic")
    lesson = "# Gotchas\n\n## Gotcha: {0}\n**Related files**: `src/{0}.py`\n\nMind it.\n"
    files = {"src/new.py": "", "gotchas.md": lesson.format("new"), "docs/gotchas.md": lesson.format("absent")}
    topic.commit(files)
    topic.git("switch", "main")
    cli(topic, "review", "topic")
    warnings = {change["path"]: " ".join(change["warnings"]) for change in cli(topic, "inbox").data[0]["changes"]}
    assert ("src/new.py" in warnings["gotchas.md"], "src/absent.py" in warnings["docs/gotchas.md"]) == (False, True)


def test_the_same_words_in_another_file_of_the_branch_need_their_own_verdict(topic, cli):
    topic.git("switch", "topic")
    topic.commit({"CLAUDE.md": "- Lint before pushing.\n"})
    topic.git("switch", "main")
    cli(topic, "approve", cli(topic, "review", "topic").data["id"], "--only", "1,2,3")
    assert [change["path"] for change in cli(topic, "inbox").data[0]["changes"]] == ["CLAUDE.md"]


def test_a_lesson_that_was_removed_needs_a_verdict_when_a_branch_brings_it_back(topic, cli):
    inbox_of(topic).approve(propose(topic, add("AGENTS.md", "Once true.")))
    topic.commit({"AGENTS.md": RULES})
    topic.git("switch", "-c", "again")
    topic.commit({"AGENTS.md": RULES + "- Once true.\n"})
    topic.git("switch", "main")
    assert cli(topic, "review", "again").data["changes"] == 1


def test_a_review_survives_a_squash_and_a_move(topic, cli):
    judge(topic, cli(topic, "review", "topic").data["id"]).commit()
    topic.git("merge", "--squash", "topic")
    topic.commit({"AGENTS.md": None, "docs/CLAUDE.md": REVIEWED.replace("- ", "* ")})
    head = topic.open().at()
    approvals = Approvals(head)
    assert [(found := approvals.of_text(e.text)) and found.by for e in head.entries()] == [None, *["Test Curator"] * 2]


def test_when_the_branch_moves_verdicts_stand_and_new_lessons_must_be_seen(topic, cli):
    review = cli(topic, "review", "topic").data["id"]
    judge(topic, review)
    topic.git("switch", "topic")
    topic.commit({"AGENTS.md": RULES + "- Unseen words entirely.\n" + LESSONS.replace("Lint", "Always lint")})
    topic.git("switch", "main")
    assert sorted(v.state for v in inbox_of(topic).pending().verdicts[review].values()) == ["approved", "rejected"]
    assert "new commits since you looked" in cli(topic, "approve", review).err
    assert [change["number"] for change in cli(topic, "inbox").data[0]["changes"]] == [4, 5, 2, 3]
    assert cli(topic, "reject", review, "--only", "4").data == {"rejected": 1}
    assert cli(topic, "approve", review, "--only", "5").code == 0
    assert b"Unseen" not in topic.committed("AGENTS.md", "topic")
    assert [change["number"] for change in cli(topic, "inbox").data[0]["changes"]] == [2, 3]


def test_a_worktree_that_has_the_branch_is_kept_right(topic, cli, tmp_path):
    other = Folder(tmp_path / "agent")
    topic.git("worktree", "add", other.path, "topic")
    other.write({"AGENTS.md": RULES.replace("- Run", "- Still writing.\n- Run") + LESSONS})
    hook(topic, "pre-commit", "rewrite s/noon/NOON/ AGENTS.md; git add AGENTS.md; rewrite s/NOON/noon/ AGENTS.md")
    judge(topic, cli(topic, "review", "topic").data["id"]).commit()
    assert other.committed("AGENTS.md").decode() == REVIEWED
    assert other.read("AGENTS.md") == REVIEWED.replace("- Run", "- Still writing.\n- Run")
    assert (other.git("status", "--porcelain"), topic.read("AGENTS.md")) == ("M AGENTS.md", RULES)


def test_a_fetched_branch_gets_its_verdicts_here_and_is_sent_on_request(topic, cli, tmp_path):
    Folder(tmp_path).git("clone", topic.path, "clone")
    clone, tip = Folder(tmp_path / "clone"), topic.git("rev-parse", "topic")
    hook(clone, "commit-msg", 'grep -q ^KB "$1"')
    review = cli(clone, "review", "origin/topic").data["id"]
    assert "hook refused" in cli(clone, "approve", review).err
    assert cli(clone, "approve", review, "-m", "KB").code == 0
    assert topic.git("rev-parse", "topic") == tip
    assert cli(clone, "review", "topic", "--send").data == {"remote": "origin"}
    assert topic.git("log", "-1", "--format=%s %P", "topic") == f"KB {tip}"


def test_catching_up_records_reviews_and_takes_rejected_lessons_out(topic, cli):
    topic.git("merge", "topic")
    inbox_of(topic).approve(propose(topic, add("AGENTS.md", "Came through the inbox.")))
    receipt = judge(topic, cli(topic, "review", "--since", "HEAD~2").data["id"]).commit()
    assert (topic.read("AGENTS.md"), receipt.branch) == (REVIEWED + "- Came through the inbox.\n", "")
    assert (topic.git("status", "--porcelain"), cli(topic, "inbox").data) == ("", [])
    assert [r.reason for r in inbox_of(topic).rejections()] == ["Unsafe."]
    assert cli(topic, "review", "--since", "2001-01-01").data["changes"] == 1
    assert cli(topic, "review", "--starting-point").data["accepted"] == 1
    assert (cli(topic, "review", "--all").data["id"], cli(topic, "inbox").data) == (None, [])
    assert Approvals(topic.open().at()).of_text("- Run the tests.").is_starting_point


def test_what_cannot_be_compared_says_why(topic, cli, tmp_path):
    topic.commit({"more.py": ""})
    Folder(tmp_path).git("clone", "--depth=1", "--no-single-branch", topic.path.as_uri(), "shallow")
    topic.git("branch", "stranger", topic.git("commit-tree", "topic^{tree}", "-m", "Unrelated"))
    assert "no branch “nowhere”" in cli(topic, "review", "nowhere").err
    assert "no history in common" in cli(topic, "review", "stranger").err
    assert "--unshallow" in cli(tmp_path / "shallow", "review", "topic").err
    assert "neither a commit here nor a date" in cli(topic, "review", "--since", "soon").err
    review = cli(topic, "review", "topic").data["id"]
    topic.git("branch", "-D", "topic")
    assert f"--stop {review}" in cli(topic, "inbox").err
    assert (cli(topic, "review", "--stop", review).code, cli(topic, "inbox").err) == (0, "")


def test_ci_gets_the_changes_and_only_the_new_findings_as_text(topic, cli):
    topic.commit({"CLAUDE.md": "- Old\u202e fault.\n"})
    topic.git("switch", "-c", "pull")
    topic.commit({"AGENTS.md": RULES + "- Tell @team ``` <img src=x> [a](http://b)\u202e.\n"}, "<b>Bold</b>")
    page = MarkdownIt("commonmark").render(
        cli(topic, "review", "--since", "main", "--format", "markdown", json=False).out
    )
    assert "1 change to review and 1 new finding." in page
    assert not [markup for markup in ("<img", "<b>", "<a ", "\u202e") if markup in page]
    [line] = cli(topic, "review", "--since", "main", "--format", "github", json=False).out.splitlines()
    assert " file=AGENTS.md,line=4,title=hidden-text::" in line
    assert cli(topic, "inbox").data == []


@needs_fork
def test_a_kill_at_each_step_of_a_commit_to_another_branch_loses_nothing(topic, cli, tmp_path):
    review = cli(topic, "review", "topic").data["id"]
    judge(topic, review)
    shutil.rmtree(topic.path / ".git/hooks")
    before, outcomes = state_of(topic), []
    for step in itertools.count(1, 1 if EXHAUSTIVE else 3):
        copy = Folder(shutil.copytree(topic.path, tmp_path / f"copy-{step}"))
        code = run_with_fault(["approve", review, "-C", str(copy.path)], step, kill)
        pending = inbox_of(copy).pending()
        outcomes.append(not pending.proposals)
        assert code in (NEVER_REACHED, -signal.SIGKILL)
        assert (state_of(copy), (copy.path / ".git/index.lock").exists()) == (before, False)
        assert copy.committed("AGENTS.md", "topic").decode() == (REVIEWED if outcomes[-1] else RULES + LESSONS)
        assert outcomes[-1] or len(pending.verdicts[review]) == 3
        if code == NEVER_REACHED:
            break
    assert (outcomes, set(outcomes)) == (sorted(outcomes), {False, True})


def test_a_second_copy_of_approved_words_on_a_branch_needs_its_own_verdict(topic, cli):
    topic.git("switch", "topic")
    topic.commit({"AGENTS.md": RULES + LESSONS + "\n## Release\n\n- Lint before pushing.\n"})
    topic.git("switch", "main")
    started = cli(topic, "review", "topic").data
    assert started["changes"] == 4 and cli(topic, "approve", started["id"], "--only", "4").code == 0
    [review] = cli(topic, "inbox").data
    assert [change["number"] for change in review["changes"]] == [1, 2, 3]
    assert "approved 1 other change." in inbox_of(topic).get(started["id"]).evidence[0].text
    assert cli(topic, "review", "--list").data[0]["changes"] == 3


def test_a_commit_of_verdicts_is_not_given_as_the_source_of_a_change(topic, cli):
    topic.git("switch", "topic")
    topic.commit({"AGENTS.md": RULES.replace("# Rules", "# Rule") + LESSONS}, "Retitle")
    topic.git("switch", "main")
    review = cli(topic, "review", "topic").data["id"]
    assert cli(topic, "reject", review, "--only", "3").code == 0
    proposal = inbox_of(topic).get(review)
    assert proposal.changes[0].kind == "gap" and proposal.changes[0].reasoning.startswith("Retitle")
    assert [note.text.partition("\n")[0] for note in proposal.evidence] == ["Retitle", "Raise x"]


@pytest.mark.parametrize("heading", ["## Later", "## Afterwards"])
def test_a_lesson_whose_removal_is_rejected_keeps_its_heading(repo, cli, heading):
    first, later = "\n## First\n\n- Fetch the tools.\n", "\n\n- Tag the release.\n"
    repo.commit({"AGENTS.md": f"{RULES}{first}\n## Later{later}"})
    repo.git("switch", "-c", "topic")
    repo.commit({"AGENTS.md": f"{RULES}\n{heading}{later}"})
    repo.git("switch", "main")
    review = cli(repo, "review", "topic").data["id"]
    rejected = cli(repo, "reject", review, "--only", "1")
    if heading != "## Later":  # The new heading is not dropped unasked.
        assert "Reject it too" in rejected.err
        rejected = cli(repo, "reject", review)
    assert rejected.code == 0, rejected.err
    assert repo.committed("AGENTS.md", "topic") == repo.committed("AGENTS.md")


def test_a_branch_is_compared_again_only_when_it_has_moved(topic, cli, monkeypatch):
    compare = Mock(wraps=committed.count_unapproved)
    monkeypatch.setattr(committed, "count_unapproved", compare)

    def listed():
        found = committed.branches_with_lessons(topic.open(), Control())
        return [each.changes for each in found], compare.call_count

    assert listed() == ([3], 1)
    topic.commit({"other.py": ""})
    assert listed() == ([3], 1)
    assert cli(topic, "approve", cli(topic, "review", "topic").data["id"], "--only", "1").code == 0
    assert listed() == ([2], 2)
