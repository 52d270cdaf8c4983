"""A plain folder, and Claude Code's memory of a project."""

from studio.ui.screen import Place
from studio.workspace.claude_folders import memory_folder
from tests.support.workspaces import Folder

INDEX = "- [Real database](database.md) - tests never mock it\n"
NOTE = "---\nname: real database\ndescription: No mocks\ntype: feedback\n---\nTests use a real database.\n"


def scene_plain_folder(visit, tmp_path):
    Folder(tmp_path / "notes").write({"MEMORY.md": "- Be brief.\n"})
    visit(tmp_path / "notes").look("offer")


def scene_memory(visit, sample):
    memory = Folder(memory_folder(sample.open()))
    memory.write({"MEMORY.md": INDEX, "database.md": NOTE})
    window = visit(sample)
    window.click("Review them…", wait=False)
    window.dialog()
    window.look("consent")
    window.click("Read and review")
    memory.write({"MEMORY.md": INDEX + "- Invoices round each line, never the total.\n"})
    window.notice_changes()
    window.go("inbox")
    window.look("inbox")
    entry = window.session.snapshot.document("MEMORY.md").entries[1]
    window.go("knowledge", Place(path=entry.path, locator=entry.locator))
    window.look("lesson")
    window.click("Share with the project…")
    window.glance("share")
