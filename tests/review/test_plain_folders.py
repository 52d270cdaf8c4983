import json
from pathlib import PurePosixPath

import pytest

from studio.actions.editing import toggle_pin
from studio.actions.new_files import inclusion
from studio.actions.plain_folders import decline_memory, memory_to_offer, track
from studio.review import Inbox
from studio.workspace.claude_folders import memory_folder, project_folder
from studio.workspace.records import Proposal
from tests.support.workspaces import Folder

INDEX = "- Run the tests first.\r\n- Keep answers short.\r\n"
NOTE = "---\nname: real database\ndescription: No mocks\ntype: feedback\n---\nTests use a real database.\n"


def names_in(folder):
    return sorted(path.relative_to(folder.path).as_posix() for path in folder.path.rglob("*"))


@pytest.fixture
def plain(tmp_path):
    folder = Folder(tmp_path / "notes é")
    folder.write({"MEMORY.md": INDEX, "photo.bin": b"\0"})
    return folder


def test_a_plain_folder_is_reviewed_with_nothing_added_to_it(plain, cli, isolated_user):
    hook = isolated_user / "hooks/pre-commit"
    Folder(isolated_user).write({"hooks/pre-commit": "#!/bin/sh\ntouch ran\n", "ignore": "*.md\n"})
    hook.chmod(0o755)
    for key, value in (("hooksPath", hook.parent), ("excludesFile", isolated_user / "ignore"), ("autocrlf", "true")):
        plain.git("config", "--global", f"core.{key}", value)
    assert "knowledge-studio track" in cli(plain, "inbox").err
    assert cli(plain, "track").data["documents"] == 1 and cli(plain, "inbox").data == []

    plain.write({"MEMORY.md": INDEX + "- Ask before deleting.\r\n- Never ask.\r\n"})
    assert cli(plain, "track").code == 0  # A second time takes nothing in unreviewed.
    assert cli(plain, "reject", "outside", "--only", "2").code == 0
    commit = cli(plain, "approve", "outside").data["commit"]
    assert plain.read("MEMORY.md") == INDEX + "- Ask before deleting.\r\n"
    assert "Ask before deleting" in cli(plain, "history", "MEMORY.md").out

    workspace = plain.open()
    assert [r.change.after for r in Inbox(workspace).rejections()] == ["- Never ask."]
    Inbox(workspace).undo(commit)
    assert plain.read("MEMORY.md") == INDEX
    locator = workspace.snapshot().document("MEMORY.md").entries[0].locator
    assert [toggle_pin(workspace, "MEMORY.md", locator, "Tests") for _ in range(2)] == [True, False]
    assert workspace.snapshot().status == {"photo.bin": "??"}
    plain.write({"tips/a.md": "- Tip.\n"})
    change, _ = inclusion(workspace.snapshot(), plain.path, "tips")
    Inbox(workspace).commit_now(Proposal(title="Include", origin="edits", rights="person", changes=(change,)))
    plain.write({"MEMORY.md": None})
    assert cli(plain, "reject", "outside").code == 0 and plain.read("MEMORY.md") == INDEX
    assert plain.open().snapshot().config.include == ("tips",)
    assert "no team" in cli(plain, "sync").err
    assert names_in(plain) == ["MEMORY.md", "photo.bin"]

    plain.git("init", "-q")
    assert not plain.open().repository.is_private


def test_a_repository_around_the_folder_is_left_alone(repo):
    repo.commit({".gitignore": "private/\n", "docs/AGENTS.md": "- Shared.\n", "private/MEMORY.md": INDEX})
    assert not track(repo.path).repository.is_private and not track(repo.path / "docs").repository.is_private
    workspace = track(repo.path / "private")
    repo.write({"private/MEMORY.md": INDEX + "- New.\r\n"})
    Inbox(workspace).approve("outside")
    assert repo.git("rev-list", "--count", "HEAD") == "1" and repo.git("status", "--porcelain") == ""


def test_the_memory_folder_is_where_claude_code_puts_it(repo, tmp_path, isolated_user):
    """The names are those that the real program made."""
    assert project_folder(PurePosixPath("/tmp/my_repo.v2 é😀")).name == "-tmp-my-repo-v2----"
    long = project_folder(PurePosixPath("/tmp/" + "long_name-" * 25)).name
    assert long == ("-tmp-" + "long-name-" * 25)[:200] + "-jg6t9u"
    repo.commit({"sub/AGENTS.md": "- One.\n"})
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    found = {memory_folder(Folder(path).open()) for path in (repo.path, repo.path / "sub", tmp_path / "linked")}
    assert found == {project_folder(repo.path) / "memory"}
    Folder(isolated_user).write({".claude/settings.json": json.dumps({"autoMemoryDirectory": "~/remembered"})})
    assert memory_folder(repo.open()) == isolated_user / "remembered"


def test_a_personal_lesson_is_proposed_to_the_project(repo, cli):
    repo.commit({"CLAUDE.md": "# Rules\n\n- Use tabs.\n"})
    assert memory_to_offer(repo.open()) is None and "no memory" in cli(repo, "track", "--memory").err
    memory = Folder(memory_folder(repo.open()))
    memory.write({"MEMORY.md": INDEX, "database.md": NOTE})
    assert memory_to_offer(repo.open()) == memory.path
    decline_memory(repo.open())
    assert memory_to_offer(repo.open()) is None
    assert cli(repo, "track", "--memory").data["path"] == str(memory.path)

    assert "2 lessons" in cli(memory, "contribute", "MEMORY.md").err
    for arguments in (["MEMORY.md", "--entry", "SHORT"], ["database.md"]):
        filed = cli(memory, "contribute", *arguments).data
        assert "waiting" in cli(memory, "contribute", *arguments).err
        assert cli(repo, "approve", filed["id"]).code == 0
        assert "says that already" in cli(memory, "contribute", *arguments).err
    assert repo.read("CLAUDE.md") == "# Rules\n\n- Use tabs.\n- Keep answers short.\n- Tests use a real database.\n"
    assert (memory.read("MEMORY.md"), names_in(memory)) == (INDEX, ["MEMORY.md", "database.md"])

    repo.commit({"CLAUDE.md": None})
    assert cli(repo, "approve", cli(memory, "contribute", "database.md").data["id"]).code == 0
    assert "Tests use a real database." in repo.read("AGENTS.md")
