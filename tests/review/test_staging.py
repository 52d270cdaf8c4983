"""Staging a review vouches for what the reviewer saw, and for nothing that is added to the file later."""

import json

import pytest

from studio.errors import StudioError
from tests.support.knowledge import CIVIL, LOG, add, edit, fill, inbox_of, propose, remove

SKILL, HEADER = "skills/pricing/SKILL.md", "---\nname: pricing\ndescription: {}\n---\n\n"


def stage(repo, *updates):
    inbox_of(repo).approve(propose(repo, *updates), stage=True)


def unseen(repo):
    return [(c.before, c.after) for proposal in inbox_of(repo).pending().proposals for c in proposal.changes]


def slip_in(repo, path, old, new):
    repo.write({path: repo.read(path).replace(old, new)})
    repo.git("add", "-A")


@pytest.mark.parametrize("action", ["add", "edit"])
def test_a_whole_file_is_reviewed_only_as_it_was_seen(repo, action):
    fill(repo).commit({SKILL: HEADER.format("Old") + "Guess.\n"} if action == "edit" else {})
    reviewed = HEADER.format("Prices") + "Round up.\n"
    stage(repo, {"file": SKILL, "action": action, "value": reviewed})
    assert unseen(repo) == []
    slip_in(repo, SKILL, "Round up.", "Round down.")
    assert unseen(repo) == [("Round up.", "Round down.")]
    inbox_of(repo).reject("outside")
    assert repo.read(SKILL) == repo.committed(SKILL, "").decode() == reviewed


def test_rejecting_a_later_rewording_brings_back_the_staged_lesson(repo):
    stage(fill(repo), add(CIVIL, "Rock costs more to dig", "learned"))
    reviewed = repo.read(CIVIL), repo.read(LOG)
    slip_in(repo, CIVIL, "costs more", "costs less")
    slip_in(repo, LOG, "It came up", "It never came up")
    assert len(unseen(repo)) == 2
    inbox_of(repo).reject("outside")
    assert (repo.read(CIVIL), repo.read(LOG)) == reviewed


@pytest.mark.parametrize(
    ("path", "field"),
    [(CIVIL, "learned"), (CIVIL, "new"), ("AGENTS.md", "New"), ("lessons.md", None), ("expert/current/memory.md", "N")],
)
def test_an_add_and_its_removal_leave_nothing_to_review(repo, path, field):
    lesson = "Brief" if path == CIVIL else "- Brief"
    stage(fill(repo), add(path, lesson, field))
    stage(repo, remove(path, "Brief"))
    assert unseen(repo) == []


def test_what_was_staged_and_then_removed_needs_a_review_to_come_back(repo):
    stage(fill(repo), add("AGENTS.md", "- Brief"))
    stage(repo, remove("AGENTS.md", "Brief"))
    slip_in(repo, "AGENTS.md", "tabs\n", "tabs\n- Brief\n")
    assert unseen(repo) == [(None, "- Brief")]


def test_staged_reviews_outlast_other_commits_to_the_same_files(repo):
    stage(fill(repo), add(CIVIL, "Staged", "learned"), add("AGENTS.md", "- Staged"))
    inbox_of(repo).approve(propose(repo, add(CIVIL, "Committed", "learned")))
    repo.git("commit", "-q", "-m", "Only this file", "AGENTS.md")
    assert unseen(repo) == []
    slip_in(repo, "AGENTS.md", "- Staged\n", "- Staged\n- Unseen\n")
    assert unseen(repo) == [(None, "- Unseen")]
    assert json.loads(repo.read(CIVIL))["learned"][2:] == ["Staged", "Committed"]


def test_an_outside_edit_and_its_rewording_can_both_be_staged(repo):
    slip_in(fill(repo), "AGENTS.md", "- Use tabs\n", "- Typed\n- Use tabs\n- Unseen\n")
    inbox_of(repo).approve("outside", [1], stage=True)
    stage(repo, edit("AGENTS.md", "Typed", "- Reworded"))
    assert unseen(repo) == [(None, "- Unseen")]


def test_a_new_order_is_not_vouched_for(repo):
    stage(fill(repo), add("AGENTS.md", "- Staged"))
    slip_in(repo, "AGENTS.md", "- Run the tests\n- Use tabs\n", "- Use tabs\n- Run the tests\n")
    assert len(unseen(repo)) == 1


def test_a_commit_that_git_took_back_into_the_index_is_still_reviewed(repo):
    updates = add(CIVIL, "Rock", "learned"), add(SKILL, HEADER.format("Prices") + "Up."), add("AGENTS.md", "- Seen")
    inbox_of(fill(repo)).approve(propose(repo, *updates, add("expert/current/memory.md", "- Seen")))
    repo.git("reset", "--soft", "HEAD~")
    assert unseen(repo) == []
    slip_in(repo, "AGENTS.md", "- Seen\n", "- Seen\n- Unseen\n")
    slip_in(repo, "expert/iteration-2/memory.md", "- Seen\n", "- Seen\n- Unseen\n")
    assert unseen(repo) == [(None, "- Unseen")] * 2


def test_a_staged_review_ends_with_its_commit(repo):
    stage(fill(repo), add("AGENTS.md", "- Staged"))
    repo.commit()
    repo.commit({"AGENTS.md": repo.read("AGENTS.md").replace("- Staged\n", "")})
    stage(repo, add(CIVIL, "Next", "learned"))
    slip_in(repo, "AGENTS.md", "tabs\n", "tabs\n- Staged\n")
    assert unseen(repo) == [(None, "- Staged")]


def test_an_edit_of_a_staged_lesson_cannot_be_committed_before_it(repo):
    stage(fill(repo), add("AGENTS.md", "- Rock costs more to dig"))
    slip_in(repo, "AGENTS.md", "costs more", "costs less")
    with pytest.raises(StudioError, match="only staged"):
        inbox_of(repo).approve("outside")
    inbox_of(repo).approve("outside", stage=True)
    assert unseen(repo) == []
