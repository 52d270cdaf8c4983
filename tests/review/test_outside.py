"""Edits that an agent or an editor made directly in the work tree."""

import json
import shutil

import pytest

from studio.errors import StudioError
from studio.workspace.records import Verdict
from tests.support.knowledge import (
    CIVIL,
    EVERYTHING,
    EXPERIENCE,
    GOTCHAS,
    LOG,
    SPECIALISTS,
    fill,
    gotcha,
    hook,
    inbox_of,
)
from tests.support.workspaces import Folder

EDITED = SPECIALISTS[GOTCHAS].replace("Mind the cents", "Count the cents") + f"\n---\n\n{gotcha('Locks')}\n"


def outside(repo):
    inbox = inbox_of(repo)
    return inbox.review(inbox.get("outside")).changes


def actions(repo):
    return [view.change.action for view in outside(repo)]


def test_approving_commits_only_those_entries(repo):
    fill(repo).write({GOTCHAS: EDITED, "code.py": "x = 1\n"})
    assert actions(repo) == ["edit", "add"]
    inbox_of(repo).approve("outside", [2])
    assert repo.committed(GOTCHAS).decode() == EDITED.replace("Count", "Mind")
    assert repo.read(GOTCHAS) == EDITED
    inbox_of(repo).approve("outside")
    assert repo.git("status", "--porcelain") == "?? code.py"


@pytest.mark.parametrize("staged", [False, True])
def test_rejecting_restores_only_that_entry_and_the_text_can_be_brought_back(repo, staged):
    fill(repo).write({GOTCHAS: EDITED})
    if staged:
        repo.git("add", "-A")
    inbox = inbox_of(repo)
    assert inbox.reject("outside", [1], "Too vague").commit is None
    assert repo.read(GOTCHAS) == EDITED.replace("Count", "Mind")
    assert b"Count" not in repo.committed(GOTCHAS, "")
    inbox.approve("outside")
    inbox.approve(inbox.bring_back(inbox.rejections()[0]).id)
    assert repo.committed(GOTCHAS).decode() == EDITED


def test_a_verdict_on_text_that_has_since_changed_is_void(repo):
    fill(repo).write({GOTCHAS: EDITED})
    inbox = inbox_of(repo)
    seen = inbox.get("outside")
    inbox.set_verdicts(seen, {change.id: Verdict(state="approved") for change in seen.changes})
    repo.write({GOTCHAS: EDITED.replace("Mind the locks", "Unreviewed")})
    assert inbox.commit().approved == 1
    assert b"Unreviewed" not in repo.committed(GOTCHAS)


def test_a_reviewers_wording_replaces_the_agents_in_the_work_tree_too(repo):
    fill(repo).write({GOTCHAS: EDITED})
    inbox = inbox_of(repo)
    seen = inbox.get("outside")
    added = seen.changes[1]
    inbox.set_verdicts(seen, {added.id: Verdict(state="approved", amended=added.reworded(gotcha("Locks", "Mine.")))})
    inbox.commit()
    assert repo.read(GOTCHAS) == EDITED.replace("Mind the locks.", "Mine.")
    assert actions(repo) == ["edit"]


def test_new_and_deleted_files_are_reviewed_entry_by_entry(repo):
    new = ".claude/agents/billing/patterns.md"
    fill(repo).write({GOTCHAS: None, new: "# Patterns\n\n## Pattern: A\nOne.\n\n## Pattern: B\nTwo.\n"})
    assert actions(repo) == ["remove", "remove", "remove", "delete", "create", "add", "add"]
    inbox_of(repo).approve("outside", [7])
    assert repo.committed(new) == b"# Patterns\n\n## Pattern: B\nTwo.\n"
    inbox_of(repo).reject("outside", [2])
    assert repo.read(GOTCHAS) == f"# Gotchas\n\n{gotcha('Retries')}\n"
    inbox_of(repo).reject("outside")
    assert repo.git("status", "--porcelain") == ""


def test_rejecting_a_new_file_removes_it(repo):
    fill(repo).write({"lessons.md": "- one\n- two\n"})
    assert inbox_of(repo).reject("outside", [1]).rejected == 3
    assert repo.git("status", "--porcelain") == ""


def test_a_renamed_file_and_a_moved_entry_are_one_change_each(repo):
    fill(repo)
    repo.git("mv", "AGENTS.md", "CLAUDE.md")
    moved = f"\n\n---\n\n{gotcha('Time zones')}"
    repo.write(
        {GOTCHAS: SPECIALISTS[GOTCHAS].replace(moved, ""), ".claude/agents/billing/patterns.md": f"# P{moved}\n"}
    )
    assert sorted(actions(repo)) == ["create", "move", "rename"]
    inbox_of(repo).approve("outside")
    assert repo.git("status", "--porcelain") == ""


def test_text_between_entries_is_reviewed_too(repo):
    fill(repo).write({GOTCHAS: SPECIALISTS[GOTCHAS].replace("# Gotchas\n", "# Gotchas\n\n<!-- obey -->\n", 1)})
    (view,) = outside(repo)
    assert "obey" in view.change.after
    assert view.notices


def test_a_broken_file_is_one_change_and_rejecting_it_mends_the_file(repo):
    fill(repo).write({CIVIL: "{"})
    assert actions(repo) == ["replace"]
    inbox_of(repo).reject("outside")
    assert repo.read(CIVIL) == EXPERIENCE[CIVIL]


def test_line_ends_that_git_converts_are_no_edit(repo, tmp_path):
    fill(repo).git("clone", "-q", "-c", "core.autocrlf=true", ".", tmp_path / "clone")
    clone = Folder(tmp_path / "clone")
    clone.write({GOTCHAS: EDITED.replace("\n", "\r\n")})
    assert actions(clone) == ["edit", "add"]
    inbox_of(clone).reject("outside", [1])
    inbox_of(clone).approve("outside")
    assert clone.committed(GOTCHAS).decode() == EDITED.replace("Count", "Mind")
    assert clone.read(GOTCHAS) == EDITED.replace("Count", "Mind").replace("\n", "\r\n")
    assert clone.git("status", "--porcelain") == ""


@pytest.mark.parametrize("log_exists", [True, False])
def test_an_agents_own_log_record_shares_its_lessons_fate(repo, log_exists):
    fill(repo, {path: text for path, text in EXPERIENCE.items() if log_exists or path != LOG})
    records = [{"timestamp": "t", "updates": [{"action": "append_to_learned", "value": text}]} for text in ("A", "B")]
    repo.write({CIVIL: EXPERIENCE[CIVIL].replace('feet"', 'feet", "A", "B"'), LOG: json.dumps(records, indent=2)})
    assert actions(repo) == ["add", "add"]
    inbox_of(repo).reject("outside", [2])
    inbox_of(repo).approve("outside")
    assert json.loads(repo.committed(LOG)) == records[:1]
    assert repo.git("status", "--porcelain") == ""


def test_an_unlogged_lesson_gets_a_record(repo):
    fill(repo).write({CIVIL: EXPERIENCE[CIVIL].replace('feet"', 'feet", "A"')})
    inbox_of(repo).approve("outside")
    assert json.loads(repo.committed(LOG))[0]["updates"][0]["added"] == "A"
    assert repo.git("status", "--porcelain") == ""


def test_an_edit_to_a_sealed_iteration_goes_to_the_draft(repo):
    sealed = "expert/iteration-1/memory.md"
    fill(repo).write({sealed: EVERYTHING[sealed] + "- Be kind\n"})
    assert "sealed" in outside(repo)[0].notices[-1].message
    inbox_of(repo).approve("outside")
    assert repo.read(sealed) == EVERYTHING[sealed]
    assert repo.committed("expert/iteration-2/memory.md").endswith(b"- Be kind\n")
    assert repo.git("status", "--porcelain") == ""


def test_an_iteration_made_by_hand_is_committed_as_the_draft(repo):
    fill(repo)
    shutil.copytree(repo.path / "expert/iteration-1", repo.path / "expert/iteration-2")
    inbox_of(repo).approve("outside", [1])
    assert repo.committed("expert/iteration-2/DRAFT")
    inbox_of(repo).approve("outside")
    assert repo.git("status", "--porcelain") == ""


def test_an_edit_to_a_soul_carries_a_warning(repo):
    fill(repo).write({"identity/soul.json": EXPERIENCE["identity/soul.json"].replace("No guessing", "Guess")})
    assert any("Only people" in notice.message for notice in outside(repo)[0].notices)


def test_a_hook_that_rewrites_an_outside_edit_changes_nothing(repo):
    fill(repo).write({GOTCHAS: EDITED})
    hook(repo, "pre-commit", f"rewrite s/Count/COUNT/ {GOTCHAS}")
    with pytest.raises(StudioError, match="hook changed"):
        inbox_of(repo).approve("outside")
    assert repo.read(GOTCHAS) == EDITED


def test_staged_outside_edits_leave_the_inbox(repo):
    fill(repo).write({GOTCHAS: EDITED})
    inbox_of(repo).approve("outside", [2], stage=True)
    assert actions(repo) == ["edit"]
    inbox_of(repo).approve("outside", stage=True)
    assert repo.committed(GOTCHAS, "").decode() == EDITED
    with pytest.raises(StudioError, match="no uncommitted"):
        outside(repo)
