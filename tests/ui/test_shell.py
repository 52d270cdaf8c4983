import logging
import sys
import threading

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QWidget

from studio import error_log
from studio.errors import StudioError
from studio.ui import system_libraries
from studio.ui.command_registry import Command
from studio.ui.screen import Page, Screen
from tests.support.tokens import github_token

NOTES = {"AGENTS.md": "# Notes\n\n- Run the tests first.\n- Keep commits small.\n"}


@pytest.fixture
def window(repo, open_window):
    repo.commit(NOTES)
    return open_window(repo)


def test_every_feature_installs_and_every_control_has_a_name(sample, open_window):
    window = open_window(sample)
    assert window.shell.broken_features == []
    for screen in ("inbox", "settings", "starter", "welcome"):
        controls = window.go(screen).findChildren(QWidget)
        own = [w for w in controls if w.isVisible() and w.parent().inherits("QComboBox") is False]
        kinds = QAbstractButton | QComboBox | QLineEdit
        nameless = [w for w in own if isinstance(w, kinds) and not (w.accessibleName() or w.property("text"))]
        assert nameless == []


def test_no_two_commands_share_a_key(window):
    taken = {}
    for action in window.shell.commands.everything():
        if key := action.shortcut.replace("Return", "Enter"):
            rivals = [o for o in taken.get(key, []) if "" in (o.screen, action.screen) or o.screen == action.screen]
            assert rivals == [], f"{action.id} has their key"
            taken.setdefault(key, []).append(action)


def test_an_action_works_only_on_its_screen(window):
    ran = []
    window.shell.add_command(Command("try", "Try", lambda: ran.append(1), "View", "F9", screen="settings"))
    window.press("F9")
    assert ran == []
    window.menu("File", "Settings")
    window.press("F9")
    assert ran == [1]


def test_outside_changes_arrive_by_themselves(repo, window):
    heard = []
    window.session.changed.connect(heard.append)
    repo.write({"AGENTS.md": NOTES["AGENTS.md"] + "- One more.\n", "code.py": "pass\n"})
    window.until(lambda: any(change.paths == {"AGENTS.md"} for change in heard))
    window.notice_changes()
    heard.clear()
    window.notice_changes()
    assert heard == []
    repo.write({"AGENTS.md": NOTES["AGENTS.md"] + "- And yet another.\n"})
    window.notice_changes()
    assert heard[-1].paths == {"AGENTS.md"} and not heard[-1].head
    repo.git("checkout", "-q", "-b", "trial")
    window.notice_changes()
    assert heard[-1].head and window.find("Branch").text() == "trial"


def test_the_banner_moves_nothing_and_one_line_covers_nothing(window):
    shell, banner = window.shell, window.shell.banner
    page = shell.stack.geometry()
    banner.success("Committed 1 change.", undo=lambda: None)
    window.settle()
    assert shell.stack.geometry() == page and not banner.geometry().intersects(page)
    one_line = banner.geometry()
    banner.error("The hook refused.\nFirst reason.\nSecond reason.\nThird reason.")
    window.settle()
    assert shell.stack.geometry() == page
    assert banner.height() > one_line.height() and banner.geometry().bottom() == one_line.bottom()


def test_a_hidden_page_catches_up_once(repo, window):
    refreshed = []

    class Listener(Page):
        def refresh(self, changed):
            refreshed.append(changed.paths)

    window.shell.add_screen(Screen("listener", "Listener", lambda: Listener(window.session, window.shell.stack)))
    window.go("listener")
    window.go("settings")
    for name in ("CLAUDE.md", "lessons.md"):
        repo.write({name: "- A lesson.\n"})
        window.notice_changes()
    window.go("listener")
    assert refreshed == [set(), {"CLAUDE.md", "lessons.md"}]


def test_only_the_latest_read_is_answered_and_on_the_ui_thread(window):
    answers = []
    stale = window.session.read("key", lambda _: "stale", answers.append)
    window.session.jobs.release()  # So that it ends before the window has heard of it.
    assert stale.wait(60).result == "stale"
    window.session.read("key", lambda _: "fresh", lambda value: answers.append((value, threading.current_thread())))
    window.idle()
    assert answers == [("fresh", threading.main_thread())]


def test_a_job_shows_progress_and_can_be_cancelled_and_retried(window):
    attempts, results = [], []

    def work(control):
        attempts.append(1)
        control.progress("Reading", 2, 3)
        if len(attempts) == 1:
            control.sleep(120)
        return "learned"

    window.session.job("Reflecting", work, results.append)
    window.until(lambda: window.find("Jobs").text() == "Reflecting: 2 of 3")
    window.click("Jobs", wait=False)
    window.click("Cancel")
    assert results == [] and "Cancelled" in window.text()
    window.click("Retry")
    assert results == ["learned"] and window.find_all("Jobs") == []


def test_work_that_outlives_the_window_ends_quietly(window):
    started, release, answers = threading.Event(), threading.Event(), []
    job = window.session.read("slow", lambda _: started.set() or release.wait(60), answers.append)
    window.until(started.is_set)
    window.close()
    release.set()
    assert job.wait(60).state.finished and answers == []


def test_a_failure_offers_retry_and_details_without_keys(window):
    def work(_):
        raise StudioError("The server refused.", f"Sent {github_token()} to it")

    window.session.job("Learning", work)
    window.idle()
    assert window.banner == "The server refused." and window.find("Retry")
    window.click("Copy details")
    copied = QGuiApplication.clipboard().text()
    assert "Sent" in copied and github_token() not in copied
    window.click("Details")
    assert window.find("Details").text() == copied
    window.click("Close")


def test_an_unexpected_error_is_logged_without_keys(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "an-unusual-key-shape")
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    monkeypatch.setattr(logging.getLogger("studio"), "handlers", [])
    shown = []
    error_log.catch_errors(shown.append)
    sys.excepthook(ValueError, ValueError("bad header an-unusual-key-shape"), None)
    logged = error_log.log_file().read_text("utf-8")
    assert "bad header" in logged and "an-unusual-key-shape" not in logged
    assert str(error_log.log_file()) in shown[0].message


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems bring their own libraries")
def test_a_missing_library_is_named_by_its_package(monkeypatch, capsys):
    from studio.ui.app import run

    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(
        system_libraries, "_loads", lambda library: library not in ("libEGL.so.1", "libxcb-cursor.so.0")
    )
    assert run(None) == 1
    assert "apt install libegl1 libxcb-cursor0\n" in capsys.readouterr().err


def test_help_lists_the_keys(window):
    window.menu("Help", "Keyboard Shortcuts")
    assert ("⌘O" if sys.platform == "darwin" else "Ctrl+O") in window.text()
    assert {"In Inbox", "In Table"} <= set(window.text().split("\n"))
    window.click("Close")
