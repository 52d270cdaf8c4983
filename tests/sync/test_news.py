"""What a sync tells of the team, decisions that were overruled, and review branches."""

import pytest

from studio.actions.committed import branches_with_lessons
from studio.actions.sharing import comment, share, who_decided
from studio.actions.team_news import sent_for_review
from studio.history.history import History
from studio.jobs import Control
from studio.repository.log import read_log
from studio.review import Inbox
from studio.sync.network import Protected
from studio.sync.review_branches import CannotAccept, request_page
from studio.sync.upstream import Unpublished, standing_of
from studio.workspace.reviewed import Approvals
from tests.support.team import CIVIL, FIRST, SECOND, give, lesson, rewording, shared

REVIEW = "review/curator-b-main"


def test_a_sync_says_what_came_and_an_overruled_decision_counts_nowhere(team):
    disputed = shared(team, lesson("Alpha lesson."), lesson("Beta lesson."))
    for member, states in ((team.a, ("approved", "rejected")), (team.b, ("rejected", "approved"))):
        give(member, disputed, *({"state": state} for state in states))
        Inbox(member.open()).commit()
    team.a.sync()
    own = team.a.git("rev-parse", "HEAD")
    fresh = team.b.propose(lesson("Gamma lesson."), title="Gamma")
    share(team.b.open(), fresh.id)
    comment(team.b.open(), fresh.id, "Is it so?")
    assert team.b.sync(answers={"all": "mine"}).news.sentences == []
    proposals, comments, overruled = team.a.sync().news.sentences
    assert (proposals, comments) == ("1 new proposal: “Gamma”.", "1 unread comment on “Gamma”.")
    assert overruled.startswith("Curator B overruled 2 decisions of yours")
    assert team.a.sync().news.sentences == [comments]
    workspace = team.a.open()
    approvals = Approvals(workspace.at())
    assert (approvals.of_text("Alpha lesson."), approvals.of_text("Beta lesson.").by) == (None, "Curator B")
    assert [each.change.after for each in Inbox(workspace).rejections()] == ["Alpha lesson."]
    marked = {(each.reviewer, "overruled" in each.summary) for each in who_decided(workspace.at(), disputed)}
    assert marked == {("Curator A", True), ("Curator B", False)}
    history = History(workspace)
    events = [event for commit in read_log(workspace.repository, own).values() for event in history.events(commit)]
    (lost,) = [event for event in events if event.difference.after == "Alpha lesson."]
    assert lost.reason.reasoning.startswith("This approval was overruled. Upheld Curator B's decision")


def test_a_reviewer_is_asked_again_only_for_new_work_and_an_owner_can_accept(team, cli):
    team.protect(but_for=team.a)
    team.b.commit({"notes.txt": "Hello\n"})
    team.b.approve(rewording(FIRST, FIRST + " Late."))
    team.b.sync(review_branch=True, send_all=True)
    assert team.b.sync().still_waiting and standing_of(team.b.open()).outgoing == 0
    team.a.approve(lesson("Alpha lesson."))
    assert team.a.sync().news.reviews == ((REVIEW, "Curator B"),)
    sent = sent_for_review(team.a.open(), REVIEW)
    assert (sent.summary, sent.other_files, sent.undecided) == ("Curator B approved 1 change", ("notes.txt",), 0)
    outcome = team.b.sync()
    assert outcome.still_waiting and outcome.received
    assert team.server.git("rev-parse", REVIEW) == team.b.git("rev-parse", "HEAD")
    team.b.approve(lesson("Beta lesson."))
    with pytest.raises(Protected):
        team.b.sync()

    third = team.join("Curator C")
    before = third.state()
    with pytest.raises(CannotAccept):
        third.sync(accept=sent_for_review(third.open(), REVIEW))
    assert third.state() == before
    assert cli(team.a, "sync", "--accept", REVIEW).code == 0
    assert team.a.learned() == [FIRST + " Late.", SECOND, "Alpha lesson."]
    assert team.server.git("rev-parse", "main") == team.a.git("rev-parse", "HEAD")
    assert not team.a.sync().news.reviews


def test_sync_brings_and_drops_the_teams_other_branches(team):
    team.a.git("switch", "-qc", "topic")
    team.a.commit({CIVIL: team.a.read(CIVIL).replace("Storm", "Foul")})
    team.a.sync(publish=True, send_all=True)
    team.b.sync()
    assert [each.branch.name for each in branches_with_lessons(team.b.open(), Control())] == ["topic"]
    team.b.git("branch", "-q", "topic", "origin/topic")
    team.server.git("branch", "-qD", "topic")
    team.b.sync()
    assert "topic" not in team.b.git("branch", "-r")
    team.b.git("switch", "-q", "topic")
    with pytest.raises(Unpublished):
        team.b.sync(send_all=True)


def test_the_page_for_a_pull_request_follows_from_the_address():
    compare = "https://github.com/team/notes/compare/main...review/b-main?expand=1"
    for address in (
        "https://github.com/team/notes.git",
        "git@github.com:team/notes",
        "ssh://git@github.com:22/team/notes",
    ):
        assert request_page(address, "review/b-main", "main") == compare
    assert request_page("https://gitlab.example.com:8443/a/b/c/", "r", "main").startswith(
        "https://gitlab.example.com:8443/a/b/c/-/merge_requests/new?"
    )
    assert not any(request_page(address, "r", "main") for address in ("/srv/github.com/x", "https://example.com/x"))


def test_words_that_were_approved_for_another_file_are_undecided_on_a_review_branch(team):
    team.protect(but_for=team.a)
    team.b.approve(lesson("Alpha lesson."))
    team.b.commit({"AGENTS.md": "- Alpha lesson.\n"})
    team.b.sync(review_branch=True, send_all=True)
    team.a.sync()
    assert sent_for_review(team.a.open(), REVIEW).undecided == 1
