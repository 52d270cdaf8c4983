"""A repository has one inbox, however many worktrees it has."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from studio.errors import StudioError
from studio.knowledge.change import add_entry
from studio.repository.journal import JournalKeeper
from studio.repository.repository import Busy
from studio.review import Inbox
from studio.review.my_edits import MyEdits
from studio.workspace.records import MY_EDITS, OUTSIDE, Verdict
from tests.support.workspaces import Folder

RELEASED = Path(__file__).parents[1] / "fixtures/format-1"
NOTES = "# Rules\n\n- Run the tests.\n"


class Killed(BaseException):
    pass


def link(repo):
    repo.git("worktree", "add", "-q", "-b", "agent", repo.path.parent / "agent")
    return Folder(repo.path.parent / "agent")


@pytest.fixture
def agent(repo):
    repo.commit({"AGENTS.md": NOTES})
    return link(repo)


def inbox(folder):
    return Inbox(folder.open())


def propose(folder, text, file="AGENTS.md"):
    update = {"file": file, "action": "add", "value": f"- {text}"}
    return inbox(folder).propose(json.dumps({"title": text, "updates": [update]}).encode())


def test_proposals_verdicts_and_rejections_outlive_their_worktree(repo, agent, cli):
    kept, refused = propose(agent, "Kept"), propose(agent, "Refused")
    inbox(agent).set_verdicts(kept, {kept.changes[0].id: Verdict(state="approved")})
    inbox(agent).reject(refused.id, reason="Not true")
    repo.remove_worktree(agent)

    assert [(row["id"], row["branch"]) for row in cli(repo, "inbox").data] == [(kept.id, "agent")]
    assert "from agent" in cli(repo, "inbox", json=False).out
    assert [rejection.reason for rejection in inbox(repo).rejections()] == ["Not true"]
    assert inbox(repo).commit().approved == 1
    assert repo.read("AGENTS.md") == NOTES + "- Kept\n"


def test_edits_belong_to_their_worktree_until_it_is_removed(repo, agent):
    for folder, text in ((repo, "- Here"), (agent, "- There")):
        MyEdits(folder.open()).make("Add", lambda work, text=text: add_entry(work.target("AGENTS.md"), text))
        folder.write({"AGENTS.md": NOTES + "- Typed in both\n"})
    outside = inbox(agent).get(OUTSIDE)
    inbox(agent).set_verdicts(outside, {outside.changes[0].id: Verdict(state="rejected")})
    assert [any(inbox(each).pending().verdicts[OUTSIDE]) for each in (repo, agent)] == [False, True]
    assert [inbox(each).pending().proposals[-1].changes[0].after for each in (repo, agent)] == ["- Here", "- There"]

    repo.remove_worktree(agent, "--force")
    _, left, own = inbox(repo).pending().proposals
    assert (own.id, left.title, left.branch) == (MY_EDITS, "My edits in the removed worktree agent", "agent")
    inbox(repo).approve(left.id)
    assert b"- There" in repo.committed("AGENTS.md")


def test_two_worktrees_decide_a_proposal_once(repo, agent):
    proposal = propose(agent, "Once")
    with repo.open().repository.lock(), pytest.raises(Busy), agent.open().repository.lock(patience=0):
        pass

    def approve(folder):
        with suppress(StudioError):
            return inbox(folder).approve(proposal.id).approved
        return 0

    with ThreadPoolExecutor() as pool:
        assert sum(pool.map(approve, (repo, agent))) == 1
    assert sum("Once" in each.read("AGENTS.md") for each in (repo, agent)) == 1


def test_a_write_that_died_after_its_commit_is_finished_from_another_worktree(repo, agent, monkeypatch):
    proposal, already_open = propose(agent, "Once"), inbox(repo)

    def die(*_):
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(JournalKeeper, "write_records", die)
        inbox(agent).approve(proposal.id)
    with pytest.raises(StudioError, match="no pending proposal"):
        already_open.approve(proposal.id)
    assert (agent.git("status", "--porcelain"), repo.read("AGENTS.md")) == ("", NOTES)


def test_a_file_of_the_other_branch_is_a_conflict_until_it_is_merged(repo, agent, cli):
    agent.commit({"api/AGENTS.md": NOTES})
    proposal, unwanted = (propose(agent, text, "api/AGENTS.md") for text in ("Version it", "Unwanted"))
    said = "api/AGENTS.md is not on this branch, main. The change was proposed on agent"
    assert said in cli(repo, "inbox").data[0]["changes"][0]["conflict"]
    assert said in cli(repo, "approve", proposal.id).err
    assert cli(repo, "reject", unwanted.id).code == 0
    repo.git("merge", "-q", "agent")
    assert inbox(repo).approve(proposal.id).approved == 1


@pytest.mark.parametrize("renames", [0, 2, 5, 8, 99])
def test_what_the_first_release_stored_in_a_worktree_moves_even_if_interrupted(repo, monkeypatch, renames):
    shutil.copytree(RELEASED / "workspace", repo.path, dirs_exist_ok=True)
    repo.commit()
    agent = link(repo)
    shutil.copytree(RELEASED / "private", repo.path / ".git/worktrees/agent/studio")
    agent.write({"half-written.md": "Half written\n"})
    allowed, replace = iter(range(renames)), os.replace

    def replace_or_die(*paths):
        if next(allowed, None) is None:
            raise Killed
        replace(*paths)

    with monkeypatch.context() as patch, suppress(Killed):
        patch.setattr(os, "replace", replace_or_die)
        repo.open()
    assert {(p.title, p.branch) for p in inbox(repo).pending().proposals} == {("Pending", "agent"), ("Shared", "")}
    assert not (agent.path / "half-written.md").exists()
    assert MyEdits(agent.open()).view(agent.open().snapshot()).undo

    repo.remove_worktree(agent)
    assert len(inbox(repo).pending().proposals) == 3
    assert [rejection.reason for rejection in inbox(repo).rejections()] == ["Not true"]
    assert inbox(repo).commit().approved == 1
