"""The user's settings and keys. Nothing here ever comes from a workspace."""

import contextlib
import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from studio.errors import StudioError
from studio.storage import write_atomically
from studio.user_files import APP, GENERAL, config_folder, read_settings, settings_file

RECENT_LIMIT = 12

Provider = Literal["none", "openai", "anthropic", "compatible", "claude", "codex"]


@dataclass(frozen=True)
class ProviderInfo:
    label: str
    default_model: str = ""
    default_url: str = ""
    key_variable: str = ""
    url_variable: str = ""
    program: str = ""  # A coding agent that is run in place of calling a server.


PROVIDERS: dict[Provider, ProviderInfo] = {
    "none": ProviderInfo("No model"),
    "openai": ProviderInfo("OpenAI", "gpt-5.2", "https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL"),
    "anthropic": ProviderInfo(
        "Anthropic", "claude-sonnet-5-6", "https://api.anthropic.com", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"
    ),
    "compatible": ProviderInfo("OpenAI-compatible server", key_variable="KNOWLEDGE_STUDIO_API_KEY"),
    "claude": ProviderInfo("Claude Code", program="claude"),
    "codex": ProviderInfo("Codex", program="codex"),
}


class Section(BaseModel):
    """A feature's settings: subclass it, name the `section`, and give every field a default."""

    model_config = ConfigDict(frozen=True, defer_build=True)
    section: ClassVar[str]

    @classmethod
    def load(cls) -> Self:
        """Never fails: defaults stand in for what cannot be read, and `problem` says why."""
        try:
            return cls._parse(read_settings())[0]
        except StudioError:
            return cls()

    @classmethod
    def problem(cls) -> str:
        try:
            return cls._parse(read_settings())[1]
        except StudioError as error:
            return error.message

    @classmethod
    def update(cls, **changes: Any) -> Self:
        return cls.modify(lambda _: changes)

    @classmethod
    def modify(cls, changes_for: Callable[[Self], dict[str, Any]]) -> Self:
        """Save changes that depend on the present values. Every other key in the file stays as it is."""
        from filelock import FileLock

        try:
            config_folder().mkdir(parents=True, exist_ok=True)
            with FileLock(config_folder() / "settings.lock", timeout=10):
                stored = read_settings()
                current = cls._parse(stored)[0]
                changes = current._complete(changes_for(current))
                updated = cls.model_validate({**dict(current), **changes})
                dumped = updated.model_dump(mode="json")
                stored[cls.section] = cls._values(stored) | {name: dumped[name] for name in changes}
                write_atomically(settings_file(), (json.dumps(stored, indent=2) + "\n").encode())
        except ValidationError as error:
            raise StudioError(f"That setting was not saved. {_describe(error)}") from error
        except OSError as error:
            raise StudioError(f"The settings could not be saved: {error}") from error
        return updated

    def _complete(self, changes: dict[str, Any]) -> dict[str, Any]:
        return changes

    @classmethod
    def _values(cls, stored: dict[str, Any]) -> dict[str, Any]:
        values = stored.get(cls.section)
        return values if isinstance(values, dict) else {}

    @classmethod
    def _parse(cls, stored: dict[str, Any]) -> tuple[Self, str]:
        values = cls._values(stored)
        try:
            return cls.model_validate(values), ""
        except ValidationError as error:
            bad = {detail["loc"][0] if detail["loc"] else None for detail in error.errors()}
            good = {} if None in bad else {name: value for name, value in values.items() if name not in bad}
            return cls.model_validate(good), f"A default is used for part of {settings_file()}. {_describe(error)}"


class Settings(Section):
    section: ClassVar[str] = GENERAL

    recent_workspaces: tuple[str, ...] = ()
    theme: Literal["system", "light", "dark"] = "system"
    git_path: str = ""
    provider: Provider = "none"
    model: str = ""  # Empty means the provider's default, as for the URL.
    base_url: str = ""
    anthropic_workspace: str = ""  # For a key that spans several.
    concurrency: int = Field(default=3, ge=1, le=32)
    token_budget: int = Field(default=24_000, ge=1_000, le=2_000_000)
    model_timeout: float = Field(default=300, gt=0)  # Seconds.
    consents: dict[str, dict[str, bool]] = Field(default_factory=dict)

    def _complete(self, changes: dict[str, Any]) -> dict[str, Any]:
        # A URL left over from the last provider would receive the new provider's key.
        switched = changes.get("provider", self.provider) != self.provider
        return {"model": "", "base_url": ""} | changes if switched else changes


def _describe(error: ValidationError) -> str:
    return " ".join(f"{'.'.join(map(str, detail['loc']))}: {detail['msg']}." for detail in error.errors())


def remember_workspace(folder: Path) -> None:
    """Settings that cannot be saved must not stop a workspace from opening, so this never fails."""
    name = str(folder.resolve())
    with contextlib.suppress(StudioError):
        Settings.modify(
            lambda now: {"recent_workspaces": list(dict.fromkeys([name, *now.recent_workspaces]))[:RECENT_LIMIT]}
        )


def forget_workspace(folder: Path) -> None:
    names = {str(folder), str(folder.resolve())}
    Settings.modify(lambda now: {"recent_workspaces": [name for name in now.recent_workspaces if name not in names]})


def consent(folder: Path, topic: str) -> bool | None:
    """The user's answer on `topic` for this workspace, or None if they have not been asked."""
    return Settings.load().consents.get(str(folder.resolve()), {}).get(topic)


def set_consent(folder: Path, topic: str, given: bool) -> None:
    name = str(folder.resolve())
    Settings.modify(lambda now: {"consents": now.consents | {name: now.consents.get(name, {}) | {topic: given}}})


@dataclass(frozen=True)
class Key:
    value: str = field(repr=False)
    source: Literal["memory", "keyring", "environment"]


NO_KEYRING_NOTICE = "This computer has no system keyring, so the key is kept only until you quit. To keep it, set {}."
_keys_in_memory: dict[str, str] = {}


def provider_url(provider: Provider, base_url: str = "") -> str:
    info = PROVIDERS[provider]
    return base_url.strip() or os.environ.get(info.url_variable, "").strip() or info.default_url


def find_key(provider: Provider, base_url: str = "") -> Key | None:
    """A saved key goes only to the server it was saved for, and a variable's only to its own provider."""
    import keyring

    account = _account(provider, base_url)
    if account in _keys_in_memory:
        return Key(_keys_in_memory[account], "memory")
    with contextlib.suppress(Exception):  # Keyring back ends fail in ways of their own.
        if saved := keyring.get_password(APP, account):
            return Key(saved, "keyring")
    server = _server(provider_url(provider, base_url))
    owner = next((name for name, info in PROVIDERS.items() if _server(info.default_url) == server), provider)
    value = os.environ.get(PROVIDERS[provider].key_variable, "").strip()
    return Key(value, "environment") if value and owner == provider else None


def save_key(provider: Provider, key: str, base_url: str = "") -> str:
    """Keep a key, or forget it if empty. Returns a notice to show when it could be kept only in memory."""
    import keyring

    account, key = _account(provider, base_url), key.strip()
    _keys_in_memory.pop(account, None)
    try:
        if key:
            keyring.set_password(APP, account, key)
        else:
            keyring.delete_password(APP, account)
    except Exception:
        if key:
            _keys_in_memory[account] = key
            return NO_KEYRING_NOTICE.format(PROVIDERS[provider].key_variable)
    return ""


def _account(provider: Provider, base_url: str) -> str:
    return f"{provider} {_server(provider_url(provider, base_url))}"


def _server(url: str) -> str:
    try:
        parts = urlsplit(url.lower())
    except ValueError:
        return url
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
