import os

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QComboBox, QSpinBox

from studio.settings import Settings, find_key, save_key, settings_file
from studio.ui.theme import theme


@pytest.fixture
def window(repo, open_window):
    window = open_window(repo)
    window.menu("File", "Settings")
    return window


def pick(window, name, text):
    window.find(name, QComboBox).setCurrentText(text)
    window.idle()


def enter(window, name, text):
    window.type(name, text)
    window.press("Return")


def test_a_server_is_set_up_listed_and_tested(window, model_server):
    url = model_server.url("compatible")
    pick(window, "Provider", "OpenAI-compatible server")
    enter(window, "Address", url)
    enter(window, "API key", "a-key-for-this-test")
    assert "only until you quit" in window.text()
    window.click("List models")
    models = window.find("Model", QComboBox)
    models.setCurrentIndex(models.count() - 1)
    model_server.reply({"ready": True})
    window.click("Test connection")
    assert "Connected" in window.text()
    saved = Settings.load()
    assert (saved.provider, saved.base_url, saved.model) == ("compatible", url, models.currentText())
    assert saved.model and find_key("compatible", url).value == "a-key-for-this-test"
    assert "a-key-for-this-test" not in settings_file().read_text("utf-8")

    model_server.fail(401)
    window.click("Test connection")
    assert "Connected" not in window.text()
    pick(window, "Provider", "Anthropic")
    assert (Settings.load().base_url, Settings.load().model, window.find("Address").text()) == ("", "", "")
    save_key("compatible", "", url)


def test_a_key_in_the_environment_is_named_and_never_shown(window, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "from-the-environment")
    pick(window, "Provider", "OpenAI")
    assert "Taken from OPENAI_API_KEY" in window.text() and window.find("API key").text() == ""
    window.find("Jobs at once").setValue(5)
    window.idle()
    assert Settings.load().concurrency == 5


def test_the_theme_switches_at_once_and_is_remembered(window):
    pick(window, "Theme", "Dark")
    assert theme.name == "dark" and Settings.load().theme == "dark"


def test_the_wheel_changes_no_setting_that_passes_under_it(window):
    page = window.shell.page("settings")
    controls = [*page.findChildren(QComboBox), *page.findChildren(QSpinBox)]
    assert window.find("Sandbox") in controls

    def values():
        return [control.currentText() if isinstance(control, QComboBox) else control.value() for control in controls]

    before, at = values(), QPointF(5, 5)
    keys = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False)
    for control in controls:
        QApplication.sendEvent(control, QWheelEvent(at, at, QPoint(), QPoint(0, -120), *keys))
    assert values() == before


def test_an_installed_coding_agent_is_offered_and_needs_no_key(repo, open_window, tmp_path, monkeypatch):
    for name in ("claude", "claude.exe"):
        (tmp_path / name).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    repo.commit({"AGENTS.md": "- Rest.\n"})
    window = open_window(repo)
    window.go("settings")
    window.click("Use Claude Code")
    assert (Settings.load().provider, window.find_all("API key")) == ("claude", [])
