import shutil

import pytest
from PySide6.QtWidgets import QFileDialog

from studio.knowledge.layouts import LAYOUTS
from studio.settings import Settings
from studio.user_files import data_folder
from tests.support.workspaces import Folder

NOTES = {"AGENTS.md": "- Run the tests first.\n"}


def choose(window, path):
    dialog = window.dialog()
    assert isinstance(dialog, QFileDialog)
    dialog.fileSelected.emit(str(path))
    dialog.reject()
    window.idle()


def test_the_first_start_opens_a_copy_of_the_sample_and_the_next_the_last_folder(repo, open_window):
    window = open_window()
    assert window.shell.windowTitle() == "sample-workspace — Knowledge Studio"
    assert window.session.folder == data_folder() / "sample-workspace"
    assert "invented sample" in window.banner
    assert {agent.layout for agent in window.session.snapshot.agents} == set(LAYOUTS)
    repo.commit(NOTES)
    window.menu("File", "Open Folder…")
    choose(window, repo.path)
    assert window.shell.windowTitle() == "workspace — Knowledge Studio"
    assert window.banner == ""
    window.close()

    window = open_window()
    assert window.session.folder == repo.path
    window.menu("File", "Recent Workspaces")
    recent = window.find("Recent workspaces")
    assert [row.title for row in recent.rows] == ["workspace", "sample-workspace"]
    recent.activated.emit(recent.model().index(1))
    window.idle()
    assert window.session.folder.name == "sample-workspace"


def test_a_plain_folder_is_offered_a_history(tmp_path, open_window):
    Folder(tmp_path).write(NOTES)
    window = open_window(tmp_path)
    assert window.shell.windowTitle() == "Knowledge Studio" and not (tmp_path / ".git").exists()
    window.click("Start a history here")
    assert (tmp_path / ".git").is_dir() and window.shell.current == "inbox"


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_an_empty_folder_gets_a_starter_through_review(repo, open_window, layout):
    window = open_window(repo)
    window.click(f"Start with {layout.label}")
    assert [path.name for path in repo.path.iterdir()] == [".git"]
    window.press("A", "Ctrl+Return")
    assert layout.name in {agent.layout for agent in window.session.snapshot.agents}
    assert repo.git("status", "--porcelain") == ""


def test_a_folder_that_is_gone_leaves_the_open_one(repo, tmp_path, open_window):
    repo.commit(NOTES)
    window = open_window(repo)
    window.shell.open_folder(tmp_path / "gone")
    window.idle()
    assert "does not exist" in window.banner and window.session.folder == repo.path
    window.menu("File", "Close Workspace")
    assert window.shell.current == "welcome" and not window.find("Inbox").isEnabled()


def test_missing_git_is_explained_and_can_be_located(repo, tmp_path, open_window):
    repo.commit(NOTES)
    Settings.update(git_path=str(tmp_path / "no-git"))
    window = open_window(repo)
    assert "needs the git program" in window.text()
    window.click("Locate git…")
    choose(window, shutil.which("git"))
    assert window.session.is_open and Settings.load().git_path == shutil.which("git")


def test_without_an_agent_teaching_and_trials_lead_to_a_starter(repo, open_window):
    window = open_window(repo)
    for command in (("View", "Trial Cases"), ("Teach", "Give Feedback…")):
        window.go("inbox")
        window.menu(*command)
        window.click("Add a starter")
        assert window.shell.current == "starter"
