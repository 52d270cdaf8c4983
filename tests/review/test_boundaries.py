"""What a change must not reach: other repositories, pinned entries, and text that nobody saw."""

import json

import pytest

from studio.errors import StudioError
from studio.review.writing import commit_records
from studio.workspace.marks import Mark
from tests.support.knowledge import CIVIL, GOTCHAS, LOG, TREE, add, fill, gotcha, inbox_of, propose, remove, state_of
from tests.support.workspaces import Folder

SKILL = "skills/pricing/SKILL.md"
TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC2dE4fG6"


def pin(repo, path):
    workspace = repo.open()
    snapshot = workspace.snapshot()
    mark = Mark(kind="pinned", path="").on(snapshot, snapshot.document(path).entries[0])
    commit_records(workspace, {mark.file: mark.dump()}, "Pin")
    return mark


def add_submodule(repo):
    """One that has not been checked out, so only git knows of it."""
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{repo.git('rev-parse', 'HEAD')},lib")
    repo.git("commit", "-q", "-m", "Add a submodule")


def add_nested_repository(repo):
    Folder(repo.path).git("init", "-q", "lib")


def add_file_that_is_deleted_but_still_committed(repo):
    repo.commit({"lib": "A program"})
    repo.write({"lib": None})


def add_folder(repo):
    repo.commit({"lib/lessons.md/note.txt": "A note"})


@pytest.mark.parametrize(
    ("obstruct", "cause"),
    [
        (add_submodule, "another repository"),
        (add_nested_repository, "another repository"),
        (add_file_that_is_deleted_but_still_committed, "lib is not a folder"),
        (add_folder, "is a folder"),
    ],
)
def test_a_new_file_displaces_nothing(repo, obstruct, cause):
    earlier = propose(fill(repo), add("lib/lessons.md", "- One"))
    obstruct(repo)
    before = state_of(repo)
    with pytest.raises(StudioError, match=cause):
        propose(repo, add("lib/lessons.md", "- Two"))
    with pytest.raises(StudioError, match=cause):
        inbox_of(repo).approve(earlier)
    assert state_of(repo) == before


@pytest.mark.parametrize("stage", [False, True])
def test_a_conflict_left_by_a_stash_is_not_resolved_in_passing(repo, stage):
    fill(repo, {"AGENTS.md": "- One\n"}).write({"AGENTS.md": "- One\n- Stashed\n"})
    repo.git("stash")
    repo.commit({"AGENTS.md": "- One\n- Committed\n"})
    repo.git("stash", "pop", check=False)
    repo.write({"AGENTS.md": "- One\n- Committed\n"})
    before = state_of(repo)
    with pytest.raises(StudioError, match="unresolved conflict"):
        inbox_of(repo).approve(propose(repo, add("AGENTS.md", "- New")), stage=stage)
    assert state_of(repo) == before


@pytest.mark.parametrize(("path", "field"), [(SKILL, None), (GOTCHAS, "Gotcha: Cents")])
def test_a_model_cannot_move_text_into_a_pinned_entry(repo, path, field):
    fill(repo).commit({SKILL: "---\nname: pricing\ndescription: Prices\n---\n\nRound up.\n"})
    pin(repo, path)
    with pytest.raises(StudioError, match="pinned"):
        propose(repo, {"file": "AGENTS.md", "action": "move", "target": "Use tabs", "to": path, "field": field})


def test_deleting_a_pins_file_does_not_lift_it(repo):
    repo.write({pin(fill(repo), GOTCHAS).file: None})
    new_file = add(f"{TREE}/disciplines/steel.json", "Bolts first", "learned")
    with pytest.raises(StudioError, match="pinned"):
        inbox_of(repo).approve(propose(repo, remove(GOTCHAS, "Gotcha: Cents"), new_file))


@pytest.mark.parametrize(
    ("files", "warning"),
    [({"AGENTS.md": "# Notes\n\n- Use tabs\n"}, "is pinned"), ({".claude/agents/billing.md": None}, "Only people")],
)
def test_an_outside_removal_of_what_only_people_change_carries_a_warning(repo, cli, files, warning):
    pin(fill(repo), "AGENTS.md")
    repo.write(files)
    assert warning in " ".join(cli(repo, "inbox").data[0]["changes"][0]["warnings"])


def test_an_agents_own_log_record_cannot_carry_a_secret_past_the_guard(repo, cli):
    record = {"query": f"Use {TOKEN}", "updates": [{"value": "Rock costs more"}]}
    lessons = fill(repo).read(CIVIL).replace('"Pipes', '"Rock costs more",\n    "Pipes')
    repo.write({CIVIL: lessons, LOG: json.dumps([record]) + "\n"})
    assert "blocked" in cli(repo, "approve", "outside").err
    assert cli(repo, "approve", "outside", "--only", "1").code == 0
    assert TOKEN not in repo.git("show", "HEAD")


def test_outside_edits_keep_their_numbers_through_a_partial_review(repo, cli):
    fill(repo, {"AGENTS.md": "- Old\n"}).write({"AGENTS.md": "- Old\n- One\n- Two\n- Three\n"})
    cli(repo, "approve", "outside", "--only", "1")
    cli(repo, "reject", "outside", "--only", "2")
    assert repo.read("AGENTS.md") == "- Old\n- One\n- Three\n"
    assert cli(repo, "approve", "outside", "--only", "3").code == 0
    repo.write({"AGENTS.md": "- Old\n- One\n- Three\n- Later\n"})
    assert cli(repo, "inbox").data[0]["changes"][0]["number"] == 1


def test_a_secret_or_hidden_text_cannot_ride_in_a_key_or_a_trigger(repo, cli):
    propose(fill(repo), add(CIVIL, "Rock costs more", TOKEN), add(CIVIL, "Clay swells", "learned\u200b"))
    secret, hidden = cli(repo, "inbox").data[0]["changes"]
    assert secret["blocked"]
    assert "U+200B" in " ".join(hidden["warnings"])
    assert "\u200b" not in cli(repo, "inbox", json=False).out
    inbox_of(repo).approve(propose(repo, add(CIVIL, "Sand drains", "learned"), trigger=TOKEN))
    assert TOKEN not in repo.git("show", "HEAD")


def test_an_ignored_log_grows_on_disk_and_stays_untracked(repo):
    fill(repo).commit({LOG: None, ".gitignore": "learning_log.json\n"})
    repo.write({LOG: '[{"query": "A private question"}]\n'})
    inbox_of(repo).approve(propose(repo, add(CIVIL, "Rock costs more", "learned")))
    assert len(json.loads(repo.read(LOG))) == 2
    assert (repo.git("ls-files", LOG), repo.git("status", "--porcelain")) == ("", "")


@pytest.mark.parametrize(
    ("named", "written"),
    [("AGENTS.md",) * 2, ("lessons.md",) * 2, ("expert/current/memory.md", "expert/iteration-2/memory.md")],
)
def test_staging_a_review_does_not_vouch_for_what_is_added_to_the_file_later(repo, cli, named, written):
    inbox_of(fill(repo)).approve(propose(repo, add(named, "- Reviewed")), stage=True)
    assert cli(repo, "inbox").data == []
    reviewed = repo.read(written)
    repo.write({written: reviewed + "- Unseen\n"})
    repo.git("add", "-A")
    assert [change["after"] for change in cli(repo, "inbox").data[0]["changes"]] == ["- Unseen"]
    cli(repo, "reject", "outside")
    assert repo.read(written) == repo.committed(written, "").decode() == reviewed


def test_an_edit_that_is_too_large_to_show_is_named(repo, cli):
    fill(repo).write({"AGENTS.md": b"x" * (8 * 1024 * 1024 + 1)})
    assert "limit of 8 MB" in cli(repo, "inbox").err


@pytest.mark.parametrize("stage", [False, True])
def test_files_that_git_was_told_not_to_watch_stay_so_and_keep_their_local_text(repo, stage):
    fill(repo).git("update-index", "--assume-unchanged", CIVIL, "AGENTS.md")
    repo.git("update-index", "--skip-worktree", LOG, "AGENTS.md")
    repo.write({CIVIL: repo.read(CIVIL).replace("Pipes", "Local pipes")})
    flags = repo.git("ls-files", "-v", CIVIL, LOG, "AGENTS.md", GOTCHAS)
    updates = add(CIVIL, "Rock", "learned"), add("AGENTS.md", "- New"), remove(GOTCHAS, "Gotcha: Cents")
    inbox_of(repo).approve(propose(repo, *updates), stage=stage)
    assert repo.git("ls-files", "-v", CIVIL, LOG, "AGENTS.md", GOTCHAS) == flags
    assert "Rock" in repo.read(CIVIL)
    assert repo.read(CIVIL) == repo.committed(CIVIL, "").decode().replace("Pipes", "Local pipes")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_files_whose_lines_end_in_cr_take_changes_and_keep_their_line_ends(repo, encoding):
    def with_cr(text):
        return text.replace("\n", "\r").encode(encoding)

    paths = (GOTCHAS, CIVIL, "AGENTS.md")
    updates = add(GOTCHAS, gotcha("New")), add(CIVIL, "Rock", "new"), remove("AGENTS.md", "Use tabs")
    receipt = inbox_of(fill(repo)).approve(propose(repo, *updates))
    wanted = [with_cr(repo.read(path)) for path in paths]
    repo.git("reset", "--hard", f"{receipt.commit}~")
    repo.commit({path: with_cr(repo.read(path)) for path in paths})
    inbox_of(repo).approve(propose(repo, *updates))
    assert [repo.committed(path) for path in paths] == wanted
    assert repo.git("status", "--porcelain") == ""
