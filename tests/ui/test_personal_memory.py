from studio.review import Inbox
from studio.ui.screen import Place
from studio.user_files import data_folder
from studio.workspace.claude_folders import memory_folder
from tests.support.workspaces import Folder


def test_memory_is_offered_reviewed_and_shared(repo, open_window):
    repo.commit({"CLAUDE.md": "- Use tabs.\n"})
    memory = Folder(memory_folder(repo.open()))
    memory.write({"MEMORY.md": "- Sam likes short answers.\n"})
    window = open_window(repo)
    assert "notes of its own" in window.banner
    window.click("Review them…")
    window.click("Cancel")
    assert not (data_folder() / "histories").exists()
    window.menu("File", "Open Claude Code's Memory…")
    window.click("Read and review")
    assert window.shell.windowTitle().startswith("Your memory of workspace") and not window.find_all("Sync")

    memory.write({"MEMORY.md": "- Sam likes short answers.\n- Sam says the tests need Docker.\n"})
    window.notice_changes()
    window.go("inbox")
    window.press("A", "Ctrl+Return")
    assert b"Docker" in window.session.workspace.at().read("MEMORY.md")
    entry = window.session.snapshot.document("MEMORY.md").entries[1]
    window.go("knowledge", Place(path=entry.path, locator=entry.locator))
    window.click("Share with the project…")
    window.type("Lesson", "The tests need Docker.")
    window.click("Propose")
    [proposal] = Inbox(repo.open()).pending().proposals
    assert [(change.path, change.after) for change in proposal.changes] == [("CLAUDE.md", "- The tests need Docker.")]
    assert [path.name for path in memory.path.iterdir()] == ["MEMORY.md"]

    window.click("Back to the project")
    assert window.session.folder == repo.path and window.banner == "" and window.find("Sync")
    window.menu("File", "Open Claude Code's Memory…")
    assert window.session.folder == memory.path


def test_a_plain_folder_opens_with_nothing_added(tmp_path, open_window):
    Folder(tmp_path).write({"AGENTS.md": "- Run the tests first.\n"})
    window = open_window(tmp_path)
    window.click("Review it, adding nothing")
    assert window.session.is_open and [path.name for path in tmp_path.iterdir()] == ["AGENTS.md"]
