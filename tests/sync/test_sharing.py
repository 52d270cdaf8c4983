import json

import pytest

from studio.actions.sharing import comment, comments_on, who_decided
from studio.review import Inbox
from studio.sync.choices import ChoicesNeeded
from studio.sync.settings import TeamSettings
from studio.workspace.records import Note, Verdict
from studio.workspace.stored import now
from tests.support.team import FIRST, LOG, SECOND, lesson, rewording, shared
from tests.support.tokens import github_token


def pending(member):
    return Inbox(member.open()).pending().proposals


def test_a_colleague_sees_reasons_and_comments_and_everyone_sees_who_decided(team, cli):
    proposal = team.a.propose(lesson("Alpha lesson."), query="Where are the drains?")
    assert cli(team.a, "share", proposal.id, "--comment", "Is this so?").data["commit"] == team.a.git(
        "rev-parse", "HEAD"
    )
    assert cli(team.a, "sync").data == {"received": 0, "sent": 2, "review_branch": None}
    assert cli(team.b, "sync").data["received"] == 2
    (seen,) = pending(team.b)
    assert (seen.author, seen.query, seen.changes[0].reasoning) == ("Curator A", proposal.query, "Seen on site.")
    assert [(c.author, c.text) for c in comments_on(team.b.open().at(), seen.id)] == [("Curator A", "Is this so?")]
    assert "shared already" in cli(team.b, "share", seen.id).err
    cli(team.b, "approve", seen.id)
    comment(team.a.open(), seen.id, "Any news?")
    team.meet()
    assert pending(team.a) == () and not (team.a.path / ".studio/inbox").exists()
    assert [each.summary for each in who_decided(team.a.open().at())] == ["Curator B approved 1 change"]


def test_secrets_and_attachments_never_reach_the_team(team, cli):
    token, inbox = github_token(), Inbox(team.a.open())
    leaking = team.a.propose(lesson(f"Use {token} to deploy."))
    refused = cli(team.a, "share", leaking.id)
    assert refused.code == 1 and "secret" in refused.err and token not in refused.err
    fine = team.a.propose(lesson("Alpha lesson.") | {"reasoning": f"It failed with {token}"})
    private = {"evidence": (Note(label="Said", text=token),), "attachments": {"diff": "private words"}}
    inbox.update(fine.id, lambda proposal: proposal.model_copy(update=private))
    cli(team.a, "share", fine.id, "--comment", f"See {token}")
    history = team.a.git("log", "-p")
    assert "Alpha lesson." in history and token not in history and "private words" not in history


@pytest.mark.parametrize(("side", "lessons"), [("mine", [FIRST, SECOND]), ("theirs", [FIRST, SECOND, "Alpha lesson."])])
def test_opposite_decisions_are_a_choice(team, side, lessons):
    proposal = shared(team, lesson("Alpha lesson."))
    Inbox(team.a.open()).approve(proposal)
    Inbox(team.b.open()).reject(proposal, reason="Not on this site")
    team.a.sync()
    with pytest.raises(ChoicesNeeded) as needed:
        team.b.sync()
    (choice,) = needed.value.choices
    assert (choice.mine.what, choice.theirs.what) == (
        "Rejected by Curator B: Not on this site",
        "Approved by Curator A",
    )
    team.meet(answers={choice.id: side})
    assert team.a.learned() == lessons
    assert ("removed" in json.loads(team.a.read(LOG))[-1]["updates"][0]) == (side == "mine")
    assert "Upheld" in who_decided(team.a.open().at())[0].reasons


def test_an_overruled_approval_is_taken_out_of_edits_and_drafts_too(team):
    proposal = shared(team, rewording(FIRST, "Ask the surveyor."), lesson("Alpha", "expert/current/memory.md"))
    Inbox(team.a.open()).reject(proposal)
    Inbox(team.b.open()).approve(proposal)
    team.meet(answers={"all": "theirs"})
    assert team.a.learned() == [FIRST, SECOND]
    assert "Alpha" not in team.a.git("grep", "-h", "", "--", "expert")


def test_decisions_that_agree_or_divide_the_work_need_no_choice(team):
    proposal = shared(team, lesson("One."), lesson("Two."), lesson("Three."))
    Inbox(team.a.open()).approve(proposal, [1, 2])
    Inbox(team.b.open()).approve(proposal, [2, 3])
    team.meet()
    assert team.a.learned() == [FIRST, SECOND, "One.", "Two.", "Three."]
    assert not (team.a.path / ".studio/inbox").exists()


def test_every_commit_is_sent_but_reading_and_receiving_send_nothing(team, cli, tmp_path):
    TeamSettings.update(send_on_commit=True)
    (records := tmp_path / "records").mkdir()
    (records / "a.json").write_text('{"worker_id": "worker-1", "result": "PASS"}', "utf-8")
    before = team.server.git("rev-parse", "main")
    assert cli(team.a, "lab", "import", records).err == ""
    sent = team.server.git("rev-parse", "main")
    assert before != sent == team.a.git("rev-parse", "HEAD")

    proposal = team.a.propose(lesson("Alpha lesson."))
    Inbox(team.a.open()).set_verdicts(proposal, {proposal.changes[0].id: Verdict(state="approved")})
    for command in (["sync", "--receive-only", "--commit"], ["inbox"], ["list"], ["lab", "import", records]):
        assert cli(team.a, *command).code == 0
    assert team.server.git("rev-parse", "main") == sent != team.a.git("rev-parse", "HEAD")


def test_the_settings_share_new_proposals_and_send_commits(team, cli, tmp_path):
    older = team.a.propose(lesson("Private lesson."))
    TeamSettings.update(share_since=now(), send_on_commit=True)
    file = tmp_path / "proposal.json"
    file.write_text(json.dumps({"updates": [lesson("Alpha lesson.") | {"action": "add"}]}), "utf-8")
    new = cli(team.a, "propose", file).data["id"]
    team.b.sync()
    assert [proposal.id for proposal in pending(team.b)] == [new]
    cli(team.b, "approve", new)
    assert team.server.git("rev-parse", "main") == team.b.git("rev-parse", "HEAD")
    team.server.path.rename(tmp_path / "gone")
    unsent = cli(team.a, "approve", older.id)
    assert unsent.code == 0 and "Not sent yet" in unsent.err
