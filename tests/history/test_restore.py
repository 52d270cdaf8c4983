import json

import pytest

from studio.actions.restoring import undo_event
from studio.errors import StudioError
from studio.history import History
from studio.review import Inbox
from tests.support.lessons import GOTCHAS, KEYS, MINOR, ORDER, PATTERNS, expert, sections


def undoing(repo, commit):
    history = History(repo.open())
    event = next(e for e in history.timeline().events if e.commit.id == commit and e.can_be_undone)
    return undo_event(history, event)


def undo(repo, commit):
    Inbox(repo.open()).approve(undoing(repo, commit).id)


def restore(repo, words):
    workspace = repo.open()
    history = History(workspace)
    deleted = next(each for each in history.deleted(workspace.snapshot()) if words in each.entry.text)
    Inbox(workspace).approve(undo_event(history, deleted.event).id)
    return deleted


def test_a_restored_entry_returns_to_its_place_but_only_once_approved(repo):
    original = sections(MINOR, ORDER, KEYS).replace("\n", "\r\n")
    repo.commit({GOTCHAS: original})
    removal = repo.commit({GOTCHAS: sections(MINOR, KEYS).replace("\n", "\r\n")})
    assert undoing(repo, removal).id == undoing(repo, removal).id
    assert "Webhooks" not in repo.read(GOTCHAS)
    restore(repo, "Webhooks")
    assert repo.committed(GOTCHAS).decode() == original
    with pytest.raises(StudioError, match="again already"):
        undoing(repo, removal)


def test_restoring_brings_back_a_file_where_it_last_was(repo):
    repo.commit({GOTCHAS: sections(MINOR, ORDER, title="Traps")})
    repo.commit({GOTCHAS: sections(MINOR, title="Traps")})
    moved = "docs/specialist-knowledge/payments/gotchas.md"
    repo.commit({GOTCHAS: None, moved: sections(MINOR, title="Traps")})
    repo.commit({moved: None})
    restore(repo, "Webhooks")
    restore(repo, "cents")
    assert repo.read(moved) == sections(MINOR, ORDER, title="Traps")


def test_a_skill_comes_back_with_its_front_matter(repo):
    skill = "---\nname: deploy\ndescription: Ships it.\n---\n\nRun the script.\n"
    repo.commit({"deploy/SKILL.md": skill})
    repo.commit({"deploy/SKILL.md": None, "bake/SKILL.md": "---\nname: bake\n---\n\nHeat an oven first.\n"})
    restore(repo, "script")
    assert repo.read("deploy/SKILL.md") == skill


def test_json_items_and_fields_come_back_into_a_file_that_has_gone(repo):
    path = "identity/disciplines/civil.json"
    repo.commit({"identity/soul.json": '{"name": "A"}', "identity/patterns.json": "{}"})
    repo.commit({path: '{"discipline": "Civil works", "depth": 1.50, "learned": ["Dig deep."]}'})
    repo.commit({path: None})
    for words in ("Dig deep", "1.50"):
        restore(repo, words)
    value = json.loads(repo.read(path))
    assert (value["discipline"], value["depth"], value["learned"]) == ("civil", 1.5, ["Dig deep."])


def test_undoing_one_edit_keeps_later_ones_and_follows_a_move(repo):
    repo.commit({GOTCHAS: sections(MINOR, ORDER), PATTERNS: sections(KEYS)})
    edited = ORDER.replace("sort", "shuffle")
    edit = repo.commit({GOTCHAS: sections(MINOR, edited)})
    repo.commit({GOTCHAS: sections(MINOR), PATTERNS: sections(KEYS, edited + " Later.")})
    undo(repo, edit)
    assert repo.read(PATTERNS) == sections(KEYS, ORDER + " Later.")


def test_an_undo_that_overlaps_a_later_edit_shows_as_a_conflict(repo):
    repo.commit({GOTCHAS: sections(ORDER)})
    edit = repo.commit({GOTCHAS: sections(ORDER.replace("sort", "shuffle"))})
    repo.commit({GOTCHAS: sections(ORDER.replace("sort", "rank"))})
    view = Inbox(repo.open()).review(undoing(repo, edit)).changes[0]
    assert view.change.after == ORDER and "rank" in view.conflict.current


@pytest.mark.parametrize(
    "change",
    [
        {GOTCHAS: sections(MINOR, ORDER, "## Gotcha: New\n\nSomething else entirely.")},
        {GOTCHAS: sections(ORDER), PATTERNS: sections(KEYS, MINOR.replace("Gotcha:", "Pattern:"))},
        {GOTCHAS: sections(MINOR, ORDER, title="Traps")},
        {GOTCHAS: sections(ORDER, MINOR)},
        {GOTCHAS: None, GOTCHAS.replace("gotchas", "integration"): sections(MINOR, ORDER)},
    ],
    ids=["add", "move", "text around", "reorder", "rename"],
)
def test_each_kind_of_change_is_undone_to_the_byte(repo, change):
    start = repo.commit({GOTCHAS: sections(MINOR, ORDER), PATTERNS: sections(KEYS)})
    undo(repo, repo.commit(change))
    assert repo.git("diff", start, "HEAD", "--", ".claude") == ""


def test_an_experts_lost_lesson_goes_to_the_draft(repo):
    expert(repo, {"pitfalls.md": sections(MINOR, ORDER)}, {"pitfalls.md": sections(MINOR)}, current=1)
    restore(repo, "Webhooks")
    assert repo.read("expert/iteration-2/pitfalls.md") == sections(MINOR, ORDER)
    assert repo.read("expert/iteration-1/pitfalls.md") == sections(MINOR)


def test_an_entry_that_the_owners_of_a_real_repository_deleted_is_restored(real_repo, cli):
    repo = real_repo("dark-tower", "main")
    path = "docs/specialist-knowledge/security/gotchas.md"
    assert not (repo.path / path).exists()
    deleted = restore(repo, "Gotcha: Rate Limit Testing May Not Trigger")
    assert deleted.agent.name == "security" and deleted.entry.text in repo.committed(path).decode()
    events = [row["event"] for row in cli(repo, "history", path, "--entry", deleted.entry.title).data]
    assert events == ["restored", "removed", "edited", "moved", "added"]


def test_undo_works_where_git_converts_line_ends(repo):
    repo.git("config", "core.autocrlf", "true")
    repo.commit({GOTCHAS: sections(MINOR, ORDER).replace("\n", "\r\n")})
    undo(repo, repo.commit({GOTCHAS: sections(MINOR, ORDER + " Later.").replace("\n", "\r\n")}))
    assert repo.committed(GOTCHAS).decode() == sections(MINOR, ORDER)
    assert repo.read(GOTCHAS) == sections(MINOR, ORDER).replace("\n", "\r\n")
