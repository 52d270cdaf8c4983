"""From proposal to commit, with whatever else is going on in the repository."""

import itertools
import json
import os
import subprocess
import sys

import pytest

from studio.errors import StudioError
from studio.knowledge.change import edit_entry
from studio.repository import IdentityNeeded
from studio.review.conflicts import refitted
from studio.review.writing import commit_records
from studio.workspace.marks import Mark, pinned_in
from studio.workspace.records import Proposal, Verdict
from tests.support.knowledge import (
    CIVIL,
    EVERYTHING,
    EXPERIENCE,
    GOTCHAS,
    LOG,
    SPECIALISTS,
    TREE,
    add,
    edit,
    fill,
    gotcha,
    hook,
    inbox_of,
    propose,
    remove,
    state_of,
)  # fmt: skip
from tests.support.programs import write_script
from tests.support.tokens import github_token
from tests.support.workspaces import Folder

LESSON = add(CIVIL, "Check the datum", "learned")


def learned(repo, revision="HEAD"):
    return json.loads(repo.committed(CIVIL, revision))["learned"]


def approve_in_inbox(repo, proposal_id, **verdict):
    inbox = inbox_of(repo)
    proposal = inbox.get(proposal_id)
    inbox.set_verdicts(proposal, {change.id: Verdict(state="approved", **verdict) for change in proposal.changes})
    return inbox


def test_one_commit_holds_the_lesson_its_log_record_and_the_decision(repo):
    fill(repo)
    proposal = propose(repo, LESSON, title="Datums", trigger="explicit_feedback", query="Which datum?")
    inbox_of(repo).approve(proposal)
    decision, *others = repo.git("show", "--name-only", "--format=").split()
    assert others == [CIVIL, LOG]
    assert repo.read(CIVIL) == EXPERIENCE[CIVIL].replace('feet"', 'feet",\n    "Check the datum"')
    (record,) = json.loads(repo.committed(LOG))
    assert (record["trigger"], record["query"]) == ("explicit_feedback", "Which datum?")
    assert record["updates"] == [
        {"file": "disciplines/civil.json", "field": "learned", "added": "Check the datum", "reasoning": "It came up."}
    ]
    stored = json.loads(repo.committed(decision))
    assert (stored["format"], stored["reviewer"]) == (1, "Test Curator")
    assert repo.git("log", "-1", "--format=%s|%(trailers:key=Proposal,valueonly)") == f"Datums|{proposal}"
    assert repo.git("status", "--porcelain") == ""
    assert inbox_of(repo).pending().proposals == ()


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_proposals_on_one_list_land_in_any_order(repo, order):
    fill(repo, EXPERIENCE)
    updates = [LESSON, edit(CIVIL, "Pipes slope downhill", "Pipes fall"), remove(CIVIL, "Inverts are in feet")]
    ids = [propose(repo, update) for update in updates]
    for at in order:
        inbox_of(repo).approve(ids[at])
    assert learned(repo) == ["Pipes fall", "Check the datum"]
    assert len(json.loads(repo.committed(LOG))) == 3


def test_two_proposals_can_start_the_same_discipline(repo):
    fill(repo, EXPERIENCE)
    ids = [propose(repo, add("disciplines/hvac.json", text, "learned")) for text in ("Ducts", "Dampers")]
    for each in reversed(ids):
        inbox_of(repo).approve(each)
    started = json.loads(repo.committed(f"{TREE}/disciplines/hvac.json"))
    assert (started["discipline"], started["learned"]) == ("hvac", ["Dampers", "Ducts"])


def test_changes_keep_their_numbers_and_a_rejection_joins_the_later_record(repo):
    fill(repo)
    proposal = propose(repo, *(add(CIVIL, text, "learned") for text in ("one", "two", "three")))
    inbox, head = inbox_of(repo), repo.git("rev-parse", "HEAD")
    assert inbox.reject(proposal, [2], "Wrong").rejected == 1
    assert repo.git("rev-parse", "HEAD") == head
    inbox.approve(proposal, [1])
    assert [change.number for change in inbox.get(proposal).changes] == [3]
    (decision,) = inbox.decisions()
    assert {(each.verdict, each.reason) for each in decision.proposals[0].changes} == {
        ("approved", ""),
        ("rejected", "Wrong"),
    }
    assert [rejection.change.after for rejection in inbox.rejections()] == ["two"]


def test_verdicts_on_several_proposals_become_one_commit_in_the_reviewers_words(repo):
    fill(repo)
    first, second = propose(repo, LESSON), propose(repo, add(GOTCHAS, gotcha("Locks")))
    approve_in_inbox(repo, second)
    inbox = approve_in_inbox(repo, first, amended=inbox_of(repo).get(first).changes[0].reworded("Mine"))
    assert inbox.commit(message="Two at once").approved == 2
    assert learned(repo)[-1] == "Mine"
    assert repo.read(GOTCHAS) == SPECIALISTS[GOTCHAS] + f"\n---\n\n{gotcha('Locks')}\n"
    assert repo.git("log", "--format=%s").split("\n") == ["Two at once", "Start"]


def test_an_entry_altered_meanwhile_is_a_conflict_with_all_three_texts_and_can_be_resolved(repo):
    fill(repo)
    proposal = propose(repo, edit(CIVIL, "Inverts are in feet", "Inverts are in metres"))
    repo.commit({CIVIL: EXPERIENCE[CIVIL].replace("in feet", "in survey feet")})
    inbox, before = inbox_of(repo), state_of(repo)
    (view,) = inbox.review(inbox.get(proposal)).changes
    assert (view.change.before, view.conflict.current) == ("Inverts are in feet", "Inverts are in survey feet")
    with pytest.raises(StudioError, match="conflict"):
        inbox.approve(proposal)
    assert state_of(repo) == before
    approve_in_inbox(
        repo, proposal, amended=refitted(inbox.workspace.snapshot(), view.change, view.conflict, "Both")
    ).commit()
    assert learned(repo) == ["Pipes slope downhill", "Both"]


def test_staged_and_unstaged_work_is_neither_committed_nor_lost(repo):
    fill(repo)
    proposal = propose(repo, edit(GOTCHAS, "Gotcha: Retries", gotcha("Retries", "Reviewed.")))
    staged = SPECIALISTS[GOTCHAS].replace("Mind the cents", "Staged")
    repo.write({GOTCHAS: staged, "code.py": "x = 1\n"})
    repo.git("add", "-A")
    repo.write({GOTCHAS: staged.replace("Mind the time zones", "Unstaged")})
    inbox_of(repo).approve(proposal)
    versions = [repo.committed(GOTCHAS).decode(), repo.committed(GOTCHAS, "").decode(), repo.read(GOTCHAS)]
    marks = [[word for word in ("Reviewed", "Staged", "Unstaged") if word in text] for text in versions]
    assert marks == [["Reviewed"], ["Reviewed", "Staged"], ["Reviewed", "Staged", "Unstaged"]]
    assert "A  code.py" in repo.git("status", "--porcelain")


@pytest.mark.parametrize(
    "staging",
    ["add --intent-to-add new.py", "rm -q --cached code.py", "update-index --chmod=+x code.py", "mv code.py moved.py"],
)
def test_nothing_else_in_the_index_rides_along(repo, staging):
    fill(repo).commit({"code.py": "x = 1\n"})
    proposal = propose(repo, LESSON)
    repo.write({"new.py": ""})
    repo.git(*staging.split())
    before = repo.git("status", "--porcelain")
    inbox_of(repo).approve(proposal)
    assert learned(repo)[-1] == "Check the datum"
    assert ".py" not in repo.git("show", "--name-status", "--format=")
    assert repo.git("status", "--porcelain") == before


def test_an_entry_that_is_only_uncommitted_waits_for_its_outside_change(repo):
    fill(repo)
    repo.write({CIVIL: EXPERIENCE[CIVIL].replace('feet"', 'feet",\n    "Fresh"')})
    proposal = propose(repo, edit(CIVIL, "Fresh", "Fresher"))
    with pytest.raises(StudioError, match="not committed yet"):
        inbox_of(repo).approve(proposal)
    inbox_of(repo).approve("outside")
    inbox_of(repo).approve(proposal)
    assert learned(repo)[-1] == "Fresher"


OBSTACLES = {
    "hook refused the commit: lint says no": lambda repo: hook(repo, "pre-commit", "echo lint says no; exit 1"),
    "commit-msg hook refused": lambda repo: hook(repo, "commit-msg", "exit 1"),
    "emptied the message": lambda repo: hook(repo, "commit-msg", ': > "$1"'),
    "hook changed": lambda repo: hook(repo, "pre-commit", f"rewrite s/datum/DATUM/ {CIVIL}; git add {CIVIL}"),
    f"hook changed {CIVIL}": lambda repo: hook(repo, "pre-commit", f"rewrite s/datum/DATUM/ {CIVIL}; exit 1"),
    "index.lock": lambda repo: repo.write({".git/index.lock": ""}),
    "merge is under way": lambda repo: repo.write({".git/MERGE_HEAD": repo.git("rev-parse", "HEAD")}),
    "rebase is under way": lambda repo: repo.write({".git/rebase-merge/x": ""}),
    "name and email": lambda repo: repo.git("config", "--global", "--unset", "user.email"),
    "cannot be read": lambda repo: repo.commit({LOG: "[{"}),
    "must be a JSON array": lambda repo: repo.commit({LOG: "{}"}),
    "filter=crypt": lambda repo: repo.commit({".gitattributes": "*.json filter=crypt\n"}),
    "gpg": lambda repo: [repo.git("config", *pair) for pair in (("commit.gpgsign", "true"), ("gpg.program", "false"))],
}


@pytest.mark.parametrize("cause", OBSTACLES)
def test_an_obstacle_is_named_and_nothing_changes(repo, cause):
    fill(repo)
    proposal = propose(repo, LESSON)
    inbox = approve_in_inbox(repo, proposal)
    OBSTACLES[cause](repo)
    before = state_of(repo)
    with pytest.raises(StudioError, match=cause):
        inbox.commit()
    assert state_of(repo) == before
    assert (repo.path / ".git/index.lock").exists() == (cause == "index.lock")
    assert [verdict.state for verdict in inbox_of(repo).pending().verdicts[proposal].values()] == ["approved"]


def test_a_hooks_rewrite_is_offered_for_review(repo):
    fill(repo)
    OBSTACLES["hook changed"](repo)
    with pytest.raises(StudioError, match="in the inbox"):
        inbox_of(repo).approve(propose(repo, LESSON))
    offer = next(proposal for proposal in inbox_of(repo).pending().proposals if proposal.origin == "hook")
    inbox_of(repo).approve(offer.id)
    assert learned(repo)[-1] == "Check the DATUM"


def test_a_formatter_that_only_respaces_the_records_does_not_block_commits(repo):
    fill(repo)
    hook(repo, "pre-commit", "rewrite 's/^  *//' .studio/decisions/*.json; git add .studio")
    inbox_of(repo).approve(propose(repo, LESSON))
    assert learned(repo)[-1] == "Check the datum"
    assert repo.git("status", "--porcelain") == ""


def test_commands_that_run_at_once_land_each_change_once(repo):
    fill(repo)
    ids = [propose(repo, add(CIVIL, text, "learned")) for text in ("Rock", "Clay")]
    writers = [subprocess.Popen([sys.executable, "-m", "studio", "approve", each, "-C", repo.path]) for each in ids * 2]
    assert sorted(writer.wait() for writer in writers) == [0, 0, 1, 1]
    assert sorted(learned(repo)[2:]) == ["Clay", "Rock"] and repo.git("status", "--porcelain") == ""


def test_a_commit_that_lands_midway_is_kept(repo):
    fill(repo)
    proposal = propose(repo, LESSON)
    hook(repo, "pre-commit", 'git update-ref HEAD $(git commit-tree "HEAD^{tree}" -p HEAD -m Theirs)')
    with pytest.raises(StudioError, match="branch moved"):
        inbox_of(repo).approve(proposal)
    assert repo.git("log", "--format=%s").split() == ["Theirs", "Start"]
    assert repo.git("status", "--porcelain") == ""


def test_message_and_post_commit_hooks_run_as_git_runs_them(repo):
    fill(repo)
    hook(repo, "commit-msg", 'echo "Change-Id: I1" >> "$1"')
    hook(
        repo,
        "post-commit",
        'test -z "$GIT_INDEX_FILE" && git add -A && git status --porcelain > .git/seen && echo ran >> .git/seen',
    )
    inbox_of(repo).approve(propose(repo, LESSON))
    assert repo.git("log", "-1", "--format=%(trailers:key=Change-Id)") == "Change-Id: I1"
    assert repo.read(".git/seen") == "ran\n"


def test_commits_are_signed_when_git_would_sign(repo, tmp_path):
    fill(repo)
    signer = write_script(
        tmp_path / "signer", 'cat >/dev/null\nprintf "\\n[GNUPG:] SIG_CREATED \\n" >&2\necho a-signature'
    )
    repo.git("config", "commit.gpgsign", "true")
    repo.git("config", "gpg.program", signer)
    inbox_of(repo).approve(propose(repo, LESSON))
    assert "gpgsig a-signature" in repo.git("cat-file", "commit", "HEAD")


def test_identity_is_asked_for_once(repo):
    fill(repo)
    repo.git("config", "--global", "--remove-section", "user")
    inbox, proposal = inbox_of(repo), propose(repo, LESSON)
    with pytest.raises(IdentityNeeded):
        inbox.approve(proposal)
    inbox.workspace.repository.set_identity("A Reviewer", "a@example.com")
    inbox_of(repo).approve(proposal)
    assert repo.git("log", "-1", "--format=%an") == "A Reviewer"


def cloned(repo, tmp_path, *config):
    repo.git("clone", "-q", *(word for pair in config for word in ("-c", pair)), ".", tmp_path / "clone")
    return Folder(tmp_path / "clone")


def in_subfolder(repo, tmp_path):
    (repo.path / "apps/my bot").mkdir(parents=True)
    repo.git("mv", "identity", "expert", "apps/my bot")
    repo.commit()
    return Folder(repo.path / "apps/my bot")


SETUPS = {
    "autocrlf": lambda repo, tmp: cloned(repo, tmp, "core.autocrlf=true"),
    "no symlinks": lambda repo, tmp: cloned(repo, tmp, "core.symlinks=false", "core.filemode=false"),
    "worktree": lambda repo, tmp: repo.git("worktree", "add", "-q", tmp / "linked") or Folder(tmp / "linked"),
    "detached": lambda repo, tmp: repo.git("checkout", "-q", "--detach") or repo,
    "subfolder": in_subfolder,
}


@pytest.mark.parametrize("setup", SETUPS)
def test_every_kind_of_checkout_commits_and_undoes(repo, tmp_path, setup):
    folder = SETUPS[setup](fill(repo), tmp_path)
    was = folder.read(CIVIL)
    receipt = inbox_of(folder).approve(propose(folder, LESSON, add("expert/current/memory.md", "Wait")))
    assert learned(folder)[-1] == "Check the datum"
    assert b"\r" not in folder.committed(CIVIL)
    assert folder.read(CIVIL).count("\r\n") == (8 if setup == "autocrlf" else 0)
    assert folder.committed("expert/iteration-2/memory.md").endswith(b"- Be quiet\n- Wait\n")
    assert folder.git("status", "--porcelain") == ""
    inbox_of(folder).undo(receipt.commit)
    assert folder.read(CIVIL) == was
    assert not (folder.path / "expert/iteration-2").exists()
    assert len(json.loads(folder.committed(LOG))) == 2
    assert folder.git("status", "--porcelain") == ""


def test_with_no_commit_yet_only_the_reviewed_lesson_is_committed(repo):
    repo.write(EXPERIENCE)
    inbox_of(repo).approve(propose(repo, LESSON))
    assert learned(repo) == ["Check the datum"]
    assert len(json.loads(repo.read(CIVIL))["learned"]) == 3
    inbox_of(repo).approve("outside")
    assert repo.git("status", "--porcelain") == ""


def test_other_scripts_and_odd_paths(repo):
    path = "-dé jà/lessons.md"
    repo.commit({path: "- 门要防火\n"})
    inbox_of(repo).approve(propose(repo, add(path, "Дверь"), edit(path, "门要防火", "门必须防火")))
    assert repo.committed(path).decode() == "- 门必须防火\n- Дверь\n"


def test_a_change_through_a_link_goes_to_its_target_and_the_link_stays(repo):
    os.symlink("AGENTS.md", repo.path / "CLAUDE.md")
    fill(repo)
    inbox_of(repo).approve(propose(repo, add("CLAUDE.md", "Ask first")))
    assert repo.read("AGENTS.md").endswith("- Ask first\n")
    assert (repo.path / "CLAUDE.md").is_symlink()


def test_text_cannot_forge_a_trailer(repo):
    fill(repo)
    forged = "x\n\nReviewed-by: Boss <boss@example.com>\nSigned-off-by: Boss"
    inbox_of(repo).approve(propose(repo, add(CIVIL, forged, "learned", reasoning=forged), title=forged))
    assert "Boss" not in repo.git("log", "-1", "--format=%(trailers)")
    assert not any(line.startswith("Signed") for line in repo.git("log", "-1", "--format=%B").split("\n"))


def test_a_secret_is_blocked_until_overridden_and_a_rejected_one_is_never_committed(repo):
    fill(repo)
    token = github_token()
    proposal = propose(repo, add(CIVIL, f"Use {token}", "learned"), add(CIVIL, "Never log passwords", "learned"))
    with pytest.raises(StudioError, match="blocked"):
        inbox_of(repo).approve(proposal)
    inbox_of(repo).reject(proposal, [1])
    inbox_of(repo).approve(proposal)
    assert token not in repo.git("log", "-p")
    inbox_of(repo).approve(propose(repo, add(CIVIL, f"Example: {token}", "learned")), override=True)
    assert token in learned(repo)[-1]


def test_later_changes_join_the_one_draft_and_undoing_the_first_keeps_them(repo):
    fill(repo)
    first, second = (propose(repo, add("memory.md", text), agent="expert") for text in ("One", "Two"))
    receipt = inbox_of(repo).approve(first)
    inbox_of(repo).approve(second)
    inbox_of(repo).undo(receipt.commit)
    assert repo.read("expert/iteration-2/memory.md") == "# Memory\n\n- Be quiet\n- Two\n"
    assert repo.read("expert/iteration-1/memory.md") == EVERYTHING["expert/iteration-1/memory.md"]
    assert (repo.path / "expert/iteration-2/DRAFT").exists()
    assert os.readlink(repo.path / "expert/current") == "iteration-1"


def test_staging_leaves_the_commit_to_the_developer(repo):
    fill(repo)
    repo.write({"code.py": "x = 1\n"})
    repo.git("add", "code.py")
    assert inbox_of(repo).approve(propose(repo, LESSON), stage=True).commit is None
    assert inbox_of(repo).pending().proposals == ()
    repo.git("commit", "-qm", "Code and its lesson")
    assert len(repo.git("show", "--name-only", "--format=").split()) == 4
    assert learned(repo)[-1] == "Check the datum"
    assert repo.git("status", "--porcelain") == ""


def test_a_pin_stops_models_even_after_filing_and_follows_a_persons_rewording(repo):
    fill(repo)
    early = propose(repo, remove(GOTCHAS, "Gotcha: Cents"))
    workspace = repo.open()
    snapshot = workspace.snapshot()
    mark = Mark(kind="pinned", path="").on(snapshot, snapshot.document(GOTCHAS).entries[0])
    commit_records(workspace, {mark.file: mark.dump()}, "Pin")
    with pytest.raises(StudioError, match="pinned"):
        inbox_of(repo).approve(early)
    repo.write({GOTCHAS: repo.read(GOTCHAS).replace("Gotcha: Cents", "Gotcha: Minor units")})
    inbox_of(repo).approve("outside")
    assert json.loads(repo.committed(mark.file))["title"] == "Gotcha: Minor units"
    assert [entry.title for entry in pinned_in(workspace.snapshot(), GOTCHAS)] == ["Gotcha: Minor units"]
    with pytest.raises(StudioError, match="pinned"):
        propose(repo, edit(GOTCHAS, "Minor units", "Changed."))


def test_a_pin_follows_an_edit_that_keeps_none_of_the_words(repo):
    workspace = fill(repo).open()
    snapshot = workspace.snapshot()
    document = snapshot.document(CIVIL)
    mark = Mark(kind="pinned", path="").on(snapshot, document.entries[1])
    commit_records(workspace, {mark.file: mark.dump()}, "Pin")
    change = edit_entry(document, document.entries[1], "Gravity wins")
    inbox_of(repo).commit_now(Proposal(title="Reword", origin="edits", rights="person", changes=(change,)))
    assert [entry.text for entry in pinned_in(workspace.snapshot(), CIVIL)] == ["Gravity wins"]
