"""Two public repositories with known figures. Skipped unless STUDIO_REAL_DATA names their bundles' folder."""

import re

import pytest

from tests.support.knowledge import add, gotcha, inbox_of, propose

KNOWLEDGE = re.compile(r"\.claude/agents/.*\.md|docs/specialist-knowledge/(?!audits/)[^/]+/[^/]+\.md")


@pytest.mark.parametrize(
    ("branch", "count", "folder"), [("seed-layout", 157, ".claude/agents"), ("peak", 357, "docs/specialist-knowledge")]
)
def test_specialists_are_counted_and_take_a_lesson(real_repo, cli, branch, count, folder):
    repo = real_repo("dark-tower", branch)
    rows = cli(repo, "list").data
    assert sum(row["path"].endswith(("/patterns.md", "/gotchas.md", "/integration.md")) for row in rows) == count
    assert "audits" not in {row["agent"] for row in rows}
    inbox_of(repo).approve(propose(repo, add("gotchas.md", gotcha("Fresh")), agent="security"))
    changed = repo.git("show", "--format=", "-U0", "--", folder).split("\n")[5:]
    assert sorted(changed) == sorted(f"+{line}" for line in f"\n---\n\n{gotcha('Fresh')}".split("\n"))
    assert len(repo.git("show", "--name-only", "--format=").split()) == 2


def test_an_experts_first_change_starts_a_draft_without_links(real_repo, cli):
    repo = real_repo("harper-lab")
    proposal = propose(repo, add("expert-knowledge/current/pitfalls.md", "### Fresh\n\nText."))
    (behind,) = cli(repo, "inbox").data[0]["changes"][0]["warnings"]
    assert behind in cli(repo, "approve", proposal).err
    changed = repo.git("show", "--name-only", "--format=", "--", "expert-knowledge").split()
    assert all(path.startswith("expert-knowledge/iteration-4/") for path in changed)
    assert "120000" not in repo.git("ls-tree", "-r", "HEAD", "expert-knowledge/iteration-4")
    assert "### Fresh" in repo.read("expert-knowledge/iteration-4/pitfalls.md")


def test_replaying_every_commit_as_outside_edits_gives_the_same_bytes(real_repo):
    repo = real_repo("dark-tower", "peak")
    inbox, replayed = inbox_of(repo), 0
    for commit in repo.git(
        "rev-list", "--min-parents=1", "HEAD", "--", ".claude/agents", "docs/specialist-knowledge"
    ).split():
        rows = repo.git("diff-tree", "-r", "--no-renames", "--name-status", f"{commit}^", commit).split("\n")
        touched = {path: status for status, path in (row.split("\t") for row in rows) if KNOWLEDGE.fullmatch(path)}
        if not touched:
            continue
        repo.git("checkout", "-qf", "--detach", f"{commit}^")
        repo.write({path: None if status == "D" else repo.committed(path, commit) for path, status in touched.items()})
        inbox.approve("outside")
        assert repo.git("diff", "--name-only", commit, "HEAD", "--", *touched) == "", commit
        assert repo.git("status", "--porcelain") == "", commit
        replayed += 1
    assert replayed > 50
