"""A pending proposal follows a file that is renamed or moved, where there is no doubt about where it went."""

import json

import pytest

from studio.actions.sharing import share
from studio.errors import StudioError
from studio.knowledge.change import add_entry, rename_file
from studio.review.my_edits import MyEdits
from studio.workspace.records import Proposal, Verdict
from tests.support.knowledge import CIVIL, GOTCHAS, TREE, add, edit, fill, gotcha, inbox_of, propose, remove

SITE, EARTH = (f"{TREE}/disciplines/{name}.json" for name in ("site", "earth"))
ROCK = add(CIVIL, "Rock", "learned")


def move(repo, old, new):
    (repo.path / new).parent.mkdir(parents=True, exist_ok=True)
    repo.git("mv", old, new)
    repo.commit()


def views(repo, proposal):
    inbox = inbox_of(repo)
    return inbox.review(inbox.get(proposal), warnings=False).changes


def test_changes_verdicts_and_rewordings_follow_through_several_moves(repo):
    proposal = propose(fill(repo), ROCK, edit(CIVIL, "Inverts are in feet", "Metres"), add(CIVIL, "Clay", "learned"))
    inbox = inbox_of(repo)
    first, second, third = inbox.get(proposal).changes
    inbox.set_verdicts(inbox.get(proposal), {first.id: Verdict(state="approved", amended=first.reworded("Granite"))})
    move(repo, CIVIL, SITE)
    inbox.set_verdicts(inbox.get(proposal), {second.id: Verdict(state="approved"), third.id: Verdict(state="approved")})
    inbox.approve(proposal, [3])
    move(repo, "identity", "clerk")
    assert [(view.conflict, view.verdict.state) for view in views(repo, proposal)] == [(None, "approved")] * 2
    inbox.commit()
    learned = json.loads(repo.committed("clerk/experience/disciplines/site.json"))["learned"]
    assert learned == ["Pipes slope downhill", "Metres", "Clay", "Granite"]
    assert not (repo.path / "identity").exists()
    assert repo.git("status", "--porcelain") == ""


def test_a_shared_proposal_follows_and_keeps_its_verdict(repo):
    proposal, inbox = propose(fill(repo), ROCK), inbox_of(repo)
    inbox.set_verdicts(inbox.get(proposal), {inbox.get(proposal).changes[0].id: Verdict(state="approved")})
    move(repo, CIVIL, SITE)
    share(repo.open(), proposal)
    move(repo, SITE, EARTH)
    inbox.commit()
    assert "Rock" in repo.read(EARTH)
    assert repo.git("ls-files", ".studio/inbox") == ""


def test_hand_edits_follow_and_can_be_added_to(repo):
    edits = MyEdits(fill(repo).open())
    edits.make("Add", lambda seen: add_entry(seen.target(CIVIL), "Before", group="learned"))
    move(repo, CIVIL, SITE)
    edits.make("Add", lambda seen: add_entry(seen.target(SITE), "After", group="learned"))
    work = repo.open().snapshot()
    edits.commit(edits.review(edits.view(work).proposal, work))
    assert json.loads(repo.committed(SITE))["learned"][2:] == ["Before", "After"]


def test_an_experts_file_is_followed_into_the_draft_and_with_its_folder(repo):
    proposal = propose(fill(repo), add("expert/current/memory.md", "- Listen"))
    renaming = rename_file("expert/current/memory.md", "expert/current/habits.md")
    inbox_of(repo).commit_now(Proposal(title="Rename", origin="edits", rights="person", changes=(renaming,)))
    assert [(view.conflict, view.change.path) for view in views(repo, proposal)] == [(None, renaming.to)]
    move(repo, "expert", "queues")
    inbox_of(repo).approve(proposal)
    assert repo.read("queues/iteration-2/habits.md") == "# Memory\n\n- Be quiet\n- Listen\n"
    assert repo.read("queues/iteration-1/memory.md") == "# Memory\n\n- Be quiet\n"


@pytest.mark.parametrize(
    ("place", "cause"), [(".claude/agents/audit.md", "Only people"), ("archive/old.md", "not one of an agent's")]
)
def test_the_rights_of_the_new_place_hold(repo, place, cause):
    proposal = propose(fill(repo), add(GOTCHAS, gotcha("New")), remove(GOTCHAS, "Gotcha: Cents"))
    move(repo, GOTCHAS, place)
    assert all(cause in view.conflict.message for view in views(repo, proposal))
    with pytest.raises(StudioError, match=cause):
        inbox_of(repo).approve(proposal)


def test_an_override_does_not_carry_to_the_new_place(repo):
    proposal, inbox = share(fill(repo).open(), propose(repo, add(GOTCHAS, gotcha("New")))).id, inbox_of(repo)
    verdicts = {inbox.get(proposal).changes[0].id: Verdict(state="approved", overridden=True)}
    inbox.set_verdicts(inbox.get(proposal), verdicts)
    move(repo, GOTCHAS, ".claude/agents/audit.md")
    with pytest.raises(StudioError, match="Only people"):
        inbox.commit()
    inbox.set_verdicts(inbox.get(proposal), verdicts)
    assert inbox.commit().approved == 1


@pytest.mark.parametrize("copies", [[], [SITE, EARTH]])
def test_a_file_that_was_deleted_or_went_to_two_places_is_a_conflict(repo, copies):
    proposal = propose(fill(repo), ROCK)
    repo.commit(
        {CIVIL: None, f"{TREE}/disciplines/steel.json": '{"learned": ["Bolts"]}'}
        | dict.fromkeys(copies, repo.read(CIVIL))
    )
    assert "no longer there" in views(repo, proposal)[0].conflict.message


def test_a_new_file_under_an_old_name_is_not_followed(repo):
    move(fill(repo), CIVIL, SITE)
    assert views(repo, propose(repo, ROCK))[0].change.path == CIVIL


def test_a_rename_that_is_not_committed_yet_is_reviewed_first(repo):
    proposal = propose(fill(repo), ROCK)
    (repo.path / CIVIL).rename(repo.path / SITE)
    assert "Edits made outside the studio" in views(repo, proposal)[0].conflict.message
    inbox_of(repo).approve("outside")
    inbox_of(repo).approve(proposal)
    assert b"Rock" in repo.committed(SITE)
