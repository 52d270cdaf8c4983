import json
from typing import ClassVar

import keyring
import pytest

from studio import settings
from studio.errors import StudioError
from studio.settings import Section, Settings, find_key, save_key, settings_file


class Garden(Section):
    section: ClassVar[str] = "garden"
    beds: int = 2


def store(text):
    settings_file().parent.mkdir(parents=True, exist_ok=True)
    settings_file().write_text(text, "utf-8")


def test_sections_are_saved_and_unknown_keys_survive():
    store('\ufeff{"format": 1, "later": [1], "general": {"future": true}}')
    Settings.update(theme="dark")
    Garden.update(beds=5)
    assert (Settings.load().theme, Garden.load().beds) == ("dark", 5)
    saved = json.loads(settings_file().read_text("utf-8"))
    assert saved == {"format": 1, "later": [1], "general": {"future": True, "theme": "dark"}, "garden": {"beds": 5}}


@pytest.mark.parametrize(("text", "cause"), [('{"format": 2}', "newer"), ('{"general": ', "cannot be read")])
def test_a_file_that_cannot_be_used_is_left_untouched(text, cause, tmp_path):
    store(text)
    assert Settings.load() == Settings()
    assert cause in Settings.problem()
    settings.remember_workspace(tmp_path)
    with pytest.raises(StudioError, match=cause):
        Settings.update(theme="dark")
    assert settings_file().read_text("utf-8") == text


def test_one_bad_value_spoils_no_other():
    store('{"general": {"concurrency": 0, "theme": "dark"}}')
    assert (Settings.load().concurrency, Settings.load().theme) == (3, "dark")
    assert "concurrency" in Settings.problem()
    with pytest.raises(StudioError, match="token_budget"):
        Settings.update(token_budget=-1)


def test_recent_workspaces_and_consents(tmp_path):
    for name in "aba":
        settings.remember_workspace(tmp_path / name)
    assert Settings.load().recent_workspaces == (str(tmp_path / "a"), str(tmp_path / "b"))
    settings.set_consent(tmp_path / "a", "topic", False)
    assert [settings.consent(tmp_path / name, "topic") for name in "ab"] == [False, None]


def test_switching_provider_drops_the_old_address():
    Settings.update(provider="compatible", model="local", base_url="http://127.0.0.1:1/v1")
    assert Settings.update(provider="openai").base_url == ""


def test_without_a_keyring_a_key_stays_in_memory_and_with_its_server(monkeypatch):
    monkeypatch.setattr(settings, "_keys_in_memory", {})
    assert "only until you quit" in save_key("openai", "typed")
    assert find_key("openai").source == "memory"
    assert find_key("openai", "http://127.0.0.1:1/v1") is None
    save_key("openai", "")
    assert find_key("openai") is None


def test_a_key_goes_to_the_keyring_and_never_to_the_file(monkeypatch):
    vault = {}
    monkeypatch.setattr(keyring, "set_password", lambda _, account, key: vault.update({account: key}))
    monkeypatch.setattr(keyring, "get_password", lambda _, account: vault.get(account))
    assert save_key("anthropic", " typed\n") == ""
    assert find_key("anthropic") == settings.Key("typed", "keyring")
    assert not settings_file().exists()


def test_a_key_from_the_environment_is_for_its_own_provider(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "from-environment")
    assert find_key("openai").source == "environment"
    assert find_key("compatible", "http://127.0.0.1:1/v1") is None
    assert find_key("openai", settings.PROVIDERS["anthropic"].default_url) is None
