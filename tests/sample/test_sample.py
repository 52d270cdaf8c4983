import os
from datetime import UTC, date, datetime, timedelta

import pytest

from studio import sample as sample_package
from studio.actions.committed import branches_with_lessons, unreviewed_by_agent
from studio.checks.run import check
from studio.errors import StudioError
from studio.jobs import Control
from studio.learning.experience_context import ExperienceContext
from studio.review import Inbox
from studio.sample import write_sample
from tests.sample.regenerate import TRACKED
from tests.support.workspaces import Folder


def contents(folder):
    """A link reads as its target, which is how a checkout without symlinks holds it."""
    paths = [path for path in folder.rglob("*") if ".git" not in path.relative_to(folder).parts]
    return {
        path.relative_to(folder).as_posix(): os.readlink(path) if path.is_symlink() else path.read_text("utf-8")
        for path in paths
        if path.is_symlink() or path.is_file()
    }


def test_the_tracked_sample_is_the_end_of_the_history(sample):
    assert contents(TRACKED) == contents(sample.path), "run: python -m tests.sample.regenerate"


def test_the_sample_is_a_clean_repository_with_a_history(sample):
    assert sample.git("status", "--porcelain") == ""
    assert sample.git("fsck", "--strict") == ""
    assert int(sample.git("rev-list", "--count", "main")) >= 20


def test_it_needs_no_identity_or_symlinks_and_ignores_line_end_settings(sample, tmp_path, isolated_user):
    (isolated_user / ".gitconfig").write_text(
        "[user]\nuseConfigOnly = true\n[core]\nsymlinks = false\nautocrlf = true", "utf-8", newline="\n"
    )
    plain = Folder(write_sample(tmp_path / "new" / "plain"))
    assert plain.read("expert-knowledge/current") == "iteration-3"
    assert "\r" not in plain.read("AGENTS.md")
    assert plain.git("rev-parse", "HEAD") == sample.git("rev-parse", "HEAD")


@pytest.mark.parametrize("target", [".", "notes.txt"])
def test_it_refuses_to_write_over_anything(tmp_path, target):
    (tmp_path / "notes.txt").write_text("mine", "utf-8")
    with pytest.raises(StudioError, match="already holds something"):
        write_sample(tmp_path / target)
    assert contents(tmp_path) == {"notes.txt": "mine"}


@pytest.mark.parametrize("target", [".", "new/deeper"])
def test_a_failure_leaves_nothing_behind(tmp_path, monkeypatch, target):
    def full_disk():
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(sample_package, "replay", full_disk)
    with pytest.raises(StudioError, match="No space left"):
        write_sample(tmp_path / target)
    assert list(tmp_path.iterdir()) == []


def test_the_command_writes_it_with_proposals_that_can_all_be_approved(tmp_path, cli):
    folder = Folder(cli(tmp_path, "sample", tmp_path / "new").data["path"])
    proposals = cli(folder, "inbox").data
    assert [proposal["origin"] for proposal in proposals] == ["feedback", "reflection", "benchmark", "lab"]
    assert {proposal["model"] for proposal in proposals} == {"sample fiction"}
    assert [cli(folder, "approve", proposal["id"]).code for proposal in proposals] == [0, 0, 0, 0]
    assert folder.git("status", "--porcelain") == ""


def test_health_has_something_to_show_but_no_error(sample):
    findings = check(sample.open()).findings
    assert {finding.rule for finding in findings} >= {"missing-file", "vanished-name", "duplicate", "drift"}
    assert [finding.message for finding in findings if finding.severity == "error"] == []


def test_the_pending_benchmark_lesson_names_its_result(sample):
    workspace = sample.open()
    results = ExperienceContext(workspace, workspace.snapshot().agent("Site Clerk"), Control()).results
    proposal = Inbox(workspace).get("sewer-handoff")
    assert proposal.sources == tuple(result.key for result in results if result.query == proposal.query)


def test_a_later_copy_has_a_recent_past_and_the_same_things_to_show(sample, tmp_path):
    today = date(2031, 1, 10)
    later = Folder(write_sample(tmp_path / "later", today))
    assert later.git("log", "-1", "--format=%cs") == str(today - timedelta(days=2))
    assert [path for path, text in contents(later.path).items() if "2026" in path + text] == []
    assert len(branches_with_lessons(later.open(), Control())) == 1
    workspace = later.open()
    unreviewed = unreviewed_by_agent(workspace, Inbox(workspace), datetime(2030, 12, 11, tzinfo=UTC))
    assert unreviewed == {workspace.snapshot().agent("billing").id: 1}, "What an iteration carries over is no news"
    rules = [sorted(finding.rule for finding in check(each.open()).findings) for each in (sample, later)]
    assert rules[0] == rules[1]
