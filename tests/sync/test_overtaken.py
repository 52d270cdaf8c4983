"""A reviewer has given verdicts without committing them, and a colleague's decision arrives."""

import pytest

from studio.actions.sharing import share, who_decided
from studio.knowledge.change import file_change
from studio.knowledge.document import File
from studio.review import Inbox
from studio.sync.decided_twice import open_choices
from studio.sync.settings import TeamSettings
from studio.workspace.records import Proposal
from studio.workspace.stored import now
from tests.support.team import FIRST, GOTCHAS, ROUNDING, SECOND, give, lesson, rewording, shared

NO = {"state": "rejected", "reason": "Not on this site"}
MEMORY = "expert/current/memory.md"


def overtake(team):
    """B rejects one change, rewords one, is typing in one and approves one. A approves those, and leaves the fifth."""
    proposal = shared(team, *map(lesson, ("One.", "Two.", "Three.", "Four.", "Five.")))
    give(
        team.b,
        proposal,
        NO,
        {"state": "approved", "text": "Two, better."},
        {"draft": "Three, ha"},
        {"state": "approved"},
    )
    Inbox(team.a.open()).approve(proposal, [1, 2, 3, 4])
    team.a.sync()
    return proposal


@pytest.mark.parametrize("route", ["sync", "pull"])
def test_keeping_mine_commits_the_verdicts_and_returns_the_draft(team, cli, route):
    TeamSettings.update(share_since=now())  # Unfinished text must stay private all the same.
    proposal = overtake(team)
    if route == "pull":
        team.b.git("pull", "-q")
        assert "A colleague has decided 3 changes" in cli(team.b, "inbox").err
    listed = cli(team.b, "sync")
    assert listed.code == 1 and [tuple(c["mine"].values()) for c in listed.data["choices"]] == [
        ("Rejected by you, not committed: Not on this site", ""),
        ("Edited and approved by you, not committed", "Two, better."),
        ("You were still typing this", "Three, ha"),
    ]
    assert cli(team.b, "sync", *(f"--choose={c['id']}=mine" for c in listed.data["choices"])).data["sent"] == 1
    team.meet()
    assert team.a.learned() == [FIRST, SECOND, "Two, better.", "Three.", "Four."]
    assert any("over Curator A's. Not on this site" in each.reasons for each in who_decided(team.a.open().at()))
    assert [c.after for c in Inbox(team.a.open()).get(proposal).changes] == ["Five."]
    pending = Inbox(team.b.open()).pending()
    (mine,) = (p for p in pending.proposals if p.id != proposal)
    assert [(c.before, c.after) for c in mine.changes] == [("Three.", "Three, ha")]
    assert [verdict.draft for verdict in pending.verdicts[mine.id].values()] == ["Three, ha"]


def test_keeping_theirs_keeps_what_was_written_and_asks_no_more(team):
    overtake(team)
    assert team.b.sync(answers={"all": "theirs"}).sent == 0
    inbox = Inbox(team.b.open())
    kept = {rejection.change.after: rejection for rejection in inbox.rejections()}
    assert set(kept) == {"One.", "Two, better.", "Three, ha"} and kept["One."].reason == NO["reason"]
    assert inbox.bring_back(kept["Two, better."]).changes[0].after == "Two, better."
    assert team.meet().notes == () and team.b.learned() == [FIRST, SECOND, "One.", "Two.", "Three.", "Four."]


def test_edits_removals_drafts_and_rejections_are_overruled_too(team):
    removal = {"file": GOTCHAS, "action": "remove", "target": ROUNDING}
    updates = rewording(FIRST, "Ask."), removal, lesson("Alpha", MEMORY), lesson("Beta."), lesson("Gamma.")
    proposal = shared(team, *updates, lesson("Delta."))
    gotchas = team.a.read(GOTCHAS)
    give(team.b, proposal, NO, NO, NO, {"state": "approved"}, NO, {"state": "approved"})
    give(
        team.a,
        proposal,
        *[{"state": "approved"}] * 3,
        *[{"state": "rejected"}] * 2,
        {"state": "approved", "text": "D."},
    )
    team.a.sync(commit_verdicts=True)
    team.b.git("pull", "-q")
    assert len(open_choices(team.b.open())) == 6
    team.meet(answers={"all": "mine"})
    assert team.a.learned() == [FIRST, SECOND, "Delta.", "Beta."] and team.a.read(GOTCHAS) == gotchas
    assert "Alpha" not in team.a.git("grep", "-h", "", "--", "expert")


def test_a_wording_that_no_longer_fits_goes_back_to_the_inbox(team):
    proposal = shared(team, rewording(FIRST, "Ask."))
    give(team.b, proposal, {"state": "approved", "text": "Ask twice."})
    Inbox(team.a.open()).approve(proposal)
    team.a.approve(rewording("Ask.", "Something else altogether."))
    assert "back in the inbox" in team.meet(answers={"all": "mine"}).notes[0]
    assert team.b.learned() == ["Something else altogether.", SECOND]
    assert Inbox(team.b.open()).pending().proposals[0].changes[0].after == "Ask twice."


def test_a_refused_commit_leaves_the_choice_open(team, cli):
    overtake(team)
    team.hook(team.b, "pre-commit", "exit 1")
    assert cli(team.b, "sync", "--choose", "all=mine").code == 1
    assert len(open_choices(team.b.open())) == 3


def test_sync_names_uncommitted_verdicts_and_can_commit_them(team, cli):
    proposal = shared(team, lesson("One."), lesson("Two."), lesson("Three."))
    give(team.b, proposal, NO, {"state": "approved"}, {"draft": "Thr"})
    left = cli(team.b, "sync")
    assert (left.code, left.data["uncommitted"]) == (0, 2) and "sync --commit" in left.err
    assert cli(team.b, "sync", "--commit").data == {"received": 0, "sent": 1, "review_branch": None}
    assert Inbox(team.b.open()).pending().verdicts[proposal].popitem()[1].draft == "Thr"


def test_a_draft_and_the_wording_before_it_are_both_kept(team):
    proposal = shared(team, lesson("One."))
    give(team.b, proposal, {"text": "One, better.", "draft": "Or perh"})
    Inbox(team.a.open()).reject(proposal)
    team.meet(answers={"all": "theirs"})
    assert {r.change.after for r in Inbox(team.b.open()).rejections()} == {"One.", "One, better.", "Or perh"}


def test_whole_files_are_overruled_and_a_guard_still_holds(team):
    notes, more, soul = ".claude/agents/billing/notes.md", ".claude/agents/billing/more.md", "experience/soul.json"
    changes = [file_change(path, None, File(b"# Notes\n\n- Theirs.\n")) for path in (notes, more)]
    changes.append(file_change(soul, File(team.a.read(soul).encode()), File(b'{"name": "Boss"}\n')))
    filed = Inbox(team.a.open()).file(Proposal(title="Files", origin="script", rights="person").with_changes(changes))
    share(team.a.open(), filed.id)
    team.meet()
    give(team.b, filed.id, {"state": "approved", "text": "# Notes\n\n- Mine.\n"}, NO, {"state": "approved"})
    give(team.a, filed.id, {"state": "approved"}, {"state": "approved"}, NO)
    team.a.sync(commit_verdicts=True)
    team.meet(answers={"all": "mine"})
    assert team.a.read(notes) == "# Notes\n\n- Mine.\n" and not (team.a.path / more).exists()
    assert "Clerk" in team.a.read(soul)
    inbox = Inbox(team.b.open())
    (waiting,) = inbox.pending().proposals
    assert inbox.review(waiting).changes[0].blocked


def test_a_formatters_version_of_the_upheld_wording_settles_the_choice(team, cli):
    proposal = shared(team, lesson("## Gotcha: Tax\n\nRound tax last.", GOTCHAS), lesson("One."))
    give(team.b, proposal, {"state": "approved", "text": "## Gotcha: Tax\n\nRound tax *first*."}, NO)
    Inbox(team.a.open()).approve(proposal)
    team.a.sync()
    team.hook(team.b, "pre-commit", f"f={GOTCHAS}; sed 's/[*]/_/g' $f >.git/new && cp .git/new $f && git add $f")
    assert cli(team.b, "sync", "--choose", "all=mine").data["uncommitted"] == 2
    assert "Its version is in the inbox" in cli(team.b, "sync", "--commit").err
    (offer,) = (each for each in Inbox(team.b.open()).pending().proposals if each.follows)
    approved = cli(team.b, "approve", offer.id)
    assert approved.code == 0, approved.err
    team.meet()
    assert "Round tax _first_." in team.a.read(GOTCHAS) and team.a.learned() == [FIRST, SECOND]


@pytest.mark.parametrize("side", ["mine", "theirs"])
def test_verdicts_on_a_proposal_that_a_colleague_deleted_by_hand_get_a_choice(team, cli, side):
    proposal = shared(team, *map(lesson, ("One.", "Two.", "Three.")))
    give(team.b, proposal, {"state": "approved", "text": "One, better."}, {"draft": "Two, ha"})
    team.a.commit({f".studio/inbox/{proposal}.json": None})
    team.a.git("push", "-q")
    choices = cli(team.b, "sync").data["choices"]
    assert [choice["mine"]["text"] for choice in choices] == ["One, better.", "Two, ha"]
    assert choices[0]["theirs"]["what"] == "Deleted from the team's inbox by Curator A, without a decision"
    team.b.sync(answers={"all": side})
    inbox = Inbox(team.b.open())
    waiting = [change.after for each in inbox.pending().proposals for change in each.changes]
    set_aside = {each.change.after for each in inbox.rejections()}
    mine, theirs = (["One, better."], ["Two, ha"], set()), ([], [], {"One, better.", "Two, ha"})
    assert (team.b.learned()[2:], waiting, set_aside) == (mine if side == "mine" else theirs)
    assert not open_choices(team.b.open())


def test_a_shared_proposal_whose_file_is_missing_on_disk_can_still_be_decided(team):
    proposal = shared(team, lesson("One."))
    team.b.write({f".studio/inbox/{proposal}.json": None})
    Inbox(team.b.open()).approve(proposal)
    team.meet()
    assert team.a.learned() == [FIRST, SECOND, "One."] and team.b.git("status", "--porcelain") == ""
