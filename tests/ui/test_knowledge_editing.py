import json
import threading
import tomllib
from datetime import date

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QTabBar

from studio.errors import StudioError
from studio.review import Inbox
from tests.support.editing import CIVIL, FILES, GOTCHAS, PATTERNS, Browser, my_edits
from tests.support.tokens import github_token

LEARNED = ("Clerk", "Disciplines", "Civil", "Learned")


@pytest.fixture
def w(repo, open_window):
    repo.commit(FILES)
    return open_window(repo)


@pytest.fixture
def b(w):
    return Browser(w)


def commit(w):
    w.press("Ctrl+Return")
    if w.dialogs():
        w.press("Ctrl+Return")
    assert w.banner.startswith("Committed"), w.banner


def retype(w, text):
    w.press("Ctrl+E")
    w.type("Text", text)
    w.press("Ctrl+S")


def test_a_small_fix_is_save_look_commit(w, b, repo):
    b.select("pay", "Gotchas", "Order")
    retype(w, "First try.")
    w.press("Ctrl+E")
    w.type("Text", "Sort events by their own time.")
    w.type("Why", "Arrival order misleads.")
    w.press("Ctrl+S")
    assert [change.action for change in my_edits(repo)] == ["edit"]
    assert b.tree.current().pending and b.node("pay").pending and repo.read(GOTCHAS) == FILES[GOTCHAS]
    assert "Arrival order misleads." in w.text() and "1 edit pending" in w.text()

    w.press("Ctrl+Return")
    expected = FILES[GOTCHAS].replace("Webhooks arrive out of order.", "Sort events by their own time.")
    assert repo.committed(GOTCHAS).decode() == expected and "Arrival order misleads." in repo.git("log", "-1")
    assert b.current == "Order" and not b.tree.current().pending and not my_edits(repo)
    w.click("Undo")
    assert repo.read(GOTCHAS) == FILES[GOTCHAS] and repo.git("status", "--porcelain") == ""


def test_the_form_adds_a_lesson_in_the_files_habits_and_completes_related_files(w, b, repo):
    b.select("pay", "Gotchas", "Cents")
    w.press("Ctrl+N")
    w.type("Text", "Test cards **skip** the check.")
    w.press("Ctrl+S")
    assert "needs a title" in w.text()
    w.type("Title", "Test cards")
    w.type("Related files", "pay/ledger.py, webh")
    w.until(QApplication.activePopupWidget)
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(QApplication.activePopupWidget(), key)
    w.find("View", QTabBar).setCurrentIndex(2)
    assert "Test cards skip the check." in w.find("Preview").toPlainText()
    w.press("Ctrl+S")
    assert b.labels("pay", "Gotchas") == ["Cents", "Test cards", "Order", "Keys"] and b.current == "Test cards"
    commit(w)
    added = f"## Gotcha: Test cards\n**Added**: {date.today()}\n**Related files**: `pay/ledger.py`, `pay/webhooks.py`\n"
    assert f"{added}\nTest cards **skip** the check.\n\n## Gotcha: Order" in repo.read(GOTCHAS)


def test_entries_move_by_key_by_dragging_and_by_menu_with_undo_and_redo(w, b, repo):
    b.select("pay", "Gotchas", "Cents")
    w.press("Alt+Down", "Alt+Down", "Alt+Down")
    assert b.labels("pay", "Gotchas") == ["Order", "Keys", "Cents"] and len(my_edits(repo)) == 1
    assert "Reorder" in w.text()
    b.drag(("pay", "Gotchas", "Cents"), ("pay", "Patterns", "Retry"), down=0.1)
    assert b.labels("pay", "Patterns") == ["Cents", "Retry"] and len(my_edits(repo)) == 1
    w.menu("Edit", "Undo Move")
    assert b.labels("pay", "Gotchas") == ["Order", "Keys", "Cents"] and b.current == "Cents"
    w.press("Ctrl+Shift+Z")

    b.select(*LEARNED, "Feet are decimal.")
    w.menu("Edit", "Move To…")
    w.find("Place", QComboBox).setCurrentText("Civil › What to watch")
    w.click("Move")
    w.press("Ctrl+Return")
    assert w.dialog().windowTitle() == "Review and commit" and "civil.json › What to watch" in w.text()
    w.click("Commit")
    assert "## Pattern: Cents" in repo.read(PATTERNS) and "Cents" not in repo.read(GOTCHAS)
    assert json.loads(repo.committed(CIVIL))["what_to_watch"] == ["Feet are decimal."]
    w.go("history")
    assert "“Feet are decimal.”\nMoved from Learned." in w.text()


def test_a_removed_entry_stays_in_view_until_it_is_committed_or_discarded(w, b, repo):
    b.select("AGENTS.md", "Build", "Run make first.")
    w.press("Del")
    assert [node.kind for node in b.children("AGENTS.md", "Build")] == ["removed", "entry"]
    w.click("Discard this edit")
    assert b.tree.current().kind == "entry" and not my_edits(repo)
    w.press("Ctrl+Z")
    commit(w)
    assert repo.read("AGENTS.md") == FILES["AGENTS.md"].replace("- Run make first.\n", "")


def test_a_broken_document_is_mended_as_text(w, b, repo):
    broken = FILES[CIVIL].replace('percent."', 'percent.",').replace("\n", "\r\n")
    repo.commit({CIVIL: broken})
    w.notice_changes()
    b.select("Clerk", "Disciplines", "Civil")
    w.click("Mend as text")
    w.type("Text", broken.replace("Feet", "Yards").replace("\r", ""))
    w.press("Ctrl+S")
    assert "cannot be saved yet: a comma" in w.text() and not my_edits(repo)
    w.type("Text", FILES[CIVIL])
    w.press("Ctrl+S")
    assert b.labels(*LEARNED) == ["Feet are decimal.", "Slopes are in percent."]
    commit(w)
    assert repo.committed(CIVIL).decode() == FILES[CIVIL].replace("\n", "\r\n")


def test_mending_what_an_agent_broke_commits_that_file_and_no_other(w, b, repo):
    mended = FILES[CIVIL].replace('percent."', 'percent.",\n    "From an agent."')
    repo.write({CIVIL: mended.replace('agent."', 'agent.",'), "AGENTS.md": FILES["AGENTS.md"] + "- Unreviewed.\n"})
    w.notice_changes()
    b.select("Clerk", "Disciplines", "Civil")
    retype(w, mended)
    w.press("Ctrl+Return")
    assert "written outside the studio" in w.text(w.dialog())
    w.click("Commit")
    assert repo.committed(CIVIL).decode() == mended and repo.git("status", "--porcelain") == "M AGENTS.md"


def test_a_pinned_entry_is_closed_to_models_and_open_to_people(w, b, repo):
    update = {"file": GOTCHAS, "action": "remove", "target": "Order"}
    removal = json.dumps({"updates": [update]}).encode()
    b.select("pay", "Gotchas", "Order")
    w.click("More")
    w.menu("Pin or Unpin")
    retype(w, "Entirely other words.")
    commit(w)
    assert b.tree.current().icon == "pin"
    with pytest.raises(StudioError, match="pinned"):
        Inbox(repo.open()).propose(removal)
    w.click("Unpin")
    assert Inbox(repo.open()).propose(removal) and not b.tree.current().icon


def test_people_edit_a_soul_a_definition_and_the_expert_prompt(w, b, repo):
    b.select("Clerk", "Soul", "Role")
    retype(w, "A site clerk")
    b.select("pay", "Definition")
    retype(w, FILES[".claude/agents/pay.md"].replace("handle", "guard"))
    b.select("expert", "Expert prompt")
    retype(w, "You are the queue expert.\n")
    commit(w)
    assert repo.read("identity/soul.json") == '{"name": "Clerk", "role": "A site clerk"}\n'
    assert "You guard" in repo.read(".claude/agents/pay.md") and "queue" in repo.read("expert/expert-prompt.md")


def test_edits_to_an_expert_go_to_its_draft(w, b, repo):
    b.select("expert", "Iteration 1", "Pitfalls", "Acks")
    retype(w, "Ack once it is stored.")
    assert b.node("expert", "Iteration 2").note == "draft" and b.tree.current().section == "Iteration 2"
    w.press("Ctrl+Z")
    assert (b.tree.current().section, b.current) == ("Iteration 1", "Acks")
    w.press("Ctrl+Shift+Z")
    b.select("expert", "Iteration 0", "Pitfalls", "Old")
    assert "edit" not in b.page.details.commands.possible()
    w.click("Copy to the draft")
    commit(w)
    assert repo.git("diff", "--name-only", "HEAD~", "--", "expert").split() == [
        "expert/iteration-2/DRAFT",
        "expert/iteration-2/pitfalls.md",
    ]
    assert "Ack once it is stored.\n\n## Old" in repo.read("expert/iteration-2/pitfalls.md")


def test_new_disciplines_specialists_skills_and_files(w, b, repo):
    def create(kind, name, purpose=None, owner=None):
        w.menu("Edit", f"New {kind}…")
        if owner:
            w.find("For", QComboBox).setCurrentText(owner)
        w.type("Name", name)
        if purpose:
            w.type("What it is for", purpose)
        w.click("Create")

    create("Discipline", "Civil")
    assert "exists already" in w.text()
    w.type("Name", "Fire safety")
    w.click("Create")
    w.click("Add")
    w.type("Text", "Dampers need access panels.")
    w.press("Ctrl+S")
    create("Specialist", "Data Base", "Use when: schemas #change")
    b.select("data-base")
    w.click("Add a lesson")
    w.menu("Gotchas")
    w.type("Title", "Locks")
    w.press("Ctrl+S")
    create("Skill", "Drain a queue", "Empties a queue.", "expert")
    create("Skill", "Release", "Cuts a release.", "Every agent (.claude/skills)")
    create("File", "Glossary.md", owner="pay")
    commit(w)
    fire = json.loads(repo.committed("identity/experience/disciplines/fire_safety.json"))
    assert fire["learned"] == ["Dampers need access panels."]
    assert 'description: "Use when: schemas #change"' in repo.read(".claude/agents/data-base.md")
    assert "## Gotcha: Locks" in repo.read(".claude/agents/data-base/gotchas.md")
    assert "name: drain-a-queue" in repo.read("expert/iteration-2/skills/drain-a-queue/SKILL.md")
    assert "name: release" in repo.read(".claude/skills/release/SKILL.md")
    assert repo.read(".claude/agents/pay/glossary.md") == "# Glossary\n" and repo.git("status", "--porcelain") == ""


def test_any_markdown_is_added_through_the_config_which_keeps_its_comments(w, b, repo):
    config = "# Ours\r\nformat = 1\r\n\r\n[budgets]\r\nlines = 80 # tight\r\n"
    repo.commit({".studio/config.toml": config, "docs/tips/a.md": "- One.\n", "docs/tips/b.md": "- Two.\n"})
    w.notice_changes()
    w.menu("Edit", "Add a Markdown File or Folder…")
    for typed, cause in (("../x.md", "outside the workspace"), ("pay", "not a Markdown"), ("AGENTS.md", "already")):
        w.find("File or folder").setText(typed)
        w.click("Add")
        assert cause in w.text()
    w.find("File or folder").setText(str(repo.path / "docs/tips"))
    w.click("Add")
    assert b.labels("docs/tips") == ["a.md", "b.md"]
    commit(w)
    written = repo.read(".studio/config.toml")
    assert tomllib.loads(written)["include"] == ["docs/tips"]
    assert written.replace('include = ["docs/tips"]\r\n', "") == config


def test_a_workspace_without_knowledge_can_start_from_its_own_markdown(repo, open_window):
    repo.commit({"TIPS.md": "- One.\n- Two.\n"})
    w = open_window(repo)
    b = Browser(w)
    w.click("Add a Markdown file or folder…")
    w.find("File or folder").setText("TIPS.md")
    w.click("Add")
    assert b.labels("TIPS.md") == ["One.", "Two."]
    w.press("Ctrl+Z")
    assert not b.labels() and "No knowledge here yet" in w.text()
    w.press("Ctrl+Shift+Z")
    commit(w)
    assert [agent.name for agent in repo.open().snapshot().agents] == ["TIPS.md"]


def test_unsaved_text_outlives_outside_changes_and_meets_them_on_saving(w, b, repo):
    b.select("pay", "Gotchas", "Order")
    w.press("Return")
    w.type("Text", "Mine.")
    repo.commit({GOTCHAS: FILES[GOTCHAS].replace("out of order", "twice").replace("whole cents", "cents")})
    w.notice_changes()
    assert w.find("Text").text() == "Mine."
    w.press("Ctrl+S")
    assert "changed while you typed" in w.text()
    w.click("Use my text")
    commit(w)
    assert "Mine." in repo.read(GOTCHAS) and "Amounts are cents." in repo.read(GOTCHAS)


def test_edits_their_undo_and_half_typed_text_are_on_disk_without_a_clean_exit(w, b, repo, open_window):
    b.select(*LEARNED, "Feet are decimal.")
    retype(w, "Feet are tenths.")
    b.select("pay", "Gotchas", "Keys")
    w.press("Ctrl+E")
    w.type("Text", "Half a sente")
    w.until(
        lambda: any("Half a" in file.read_text("utf-8") for file in (repo.open().private / "typing").glob("*.json"))
    )

    again = open_window(repo)
    browser = Browser(again)
    again.click("Continue")
    assert again.find("Text").text() == "Half a sente" and browser.current == "Keys"
    browser.select("pay")
    assert "unsaved text for “Keys”" in again.text()
    again.click("Continue")
    again.press("Esc")
    again.click("Discard")
    again.menu("Edit", "Undo Edit")
    assert not my_edits(repo) and not list((repo.open().private / "typing").iterdir())


def test_a_secret_sends_the_commit_to_the_inbox(w, b, repo):
    head = repo.git("rev-parse", "HEAD")
    b.select(*LEARNED, "Feet are decimal.")
    retype(w, f"Log in with {github_token()}")
    w.press("Ctrl+Return")
    assert w.shell.current == "inbox" and repo.git("rev-parse", "HEAD") == head


def test_a_real_lesson_is_fixed_in_one_line(real_repo, open_window):
    folder = real_repo("dark-tower", "peak")
    w = open_window(folder)
    Browser(w).select("security", "Gotchas", "Rate Limit Testing May Not Trigger")
    w.press("Ctrl+E")
    w.type("Text", w.find("Text").text() + " Check the limit first.")
    w.press("Ctrl+S")
    commit(w)
    assert (
        folder.git("diff", "--numstat", "HEAD~", "--", "docs") == "1\t1\tdocs/specialist-knowledge/security/gotchas.md"
    )


def test_a_real_expert_gains_a_draft_and_keeps_its_iterations(real_repo, open_window):
    folder = real_repo("harper-lab")
    w = open_window(folder)
    b = Browser(w)
    b.select("expert-knowledge", "Iteration 3", "Pitfalls")
    b.select("expert-knowledge", "Iteration 3", "Pitfalls", b.labels("expert-knowledge", "Iteration 3", "Pitfalls")[-1])
    w.click("Copy to the draft")
    commit(w)
    changed = folder.git("diff", "--name-only", "HEAD~", "--", "expert-knowledge").split()
    assert changed and all(path.startswith("expert-knowledge/iteration-4/") for path in changed)


def test_a_late_refresh_leaves_the_selection_where_the_person_took_it(w, b, repo):
    b.select("pay", "Gotchas", "Cents")
    gate = threading.Event()
    w.session.write("A slow disk", lambda _: gate.wait(20))
    w.press("Del", "Down", "Down", wait=False)
    gate.set()
    w.idle()
    assert b.current == "Keys"
    w.press("Del")
    assert [node.kind for node in b.children("pay", "Gotchas")] == ["removed", "entry", "removed"]

    b.select("pay", "Gotchas")
    w.press("Del")
    assert GOTCHAS in w.text(w.dialog())
    w.press("Esc")
    assert [change.action for change in my_edits(repo)] == ["remove", "remove"]
    w.press("Del")
    w.click("Remove")
    assert my_edits(repo)[-1].action == "delete"


def drawn_text(w):
    diff = w.find("Before and after")
    cells = (cell for row in range(len(diff._rows)) for cell in diff._cells_of(row, diff.width()))
    return "\n".join(cell._layout.text() for cell in cells if cell)


def test_the_signs_in_a_json_value_are_never_taken_for_markdown(w, b):
    b.select("Clerk", "Soul")
    w.press("Ctrl+Shift+E")
    w.type("Text", '{"name": "Clerk",\n"runs": [{"first": "`make` **all**"}]}\n')
    w.press("Ctrl+S")
    assert "`make` **all**" in drawn_text(w)
    w.go("curate")
    w.press("Ctrl+Return")
    assert "`make` **all**" in drawn_text(w)
    w.click("Commit")
    w.go("decisions")
    assert "`make` **all**" in drawn_text(w)
