"""Where the user's own files are, and what the settings file says.

The window starts from this alone: checking settings takes pydantic, whose import is a quarter of a start.
"""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

from studio.errors import StudioError
from studio.storage import FORMAT

T = TypeVar("T")
APP = "knowledge-studio"
GENERAL = "general"


def with_home(path: str | os.PathLike[str]) -> Path:
    """Spells out a leading ~. Unlike `Path.expanduser`, it takes a name such as ~old, which is nobody's, as it is."""
    return Path(os.path.expanduser(path))


def config_folder() -> Path:
    return _folder("config", platformdirs.user_config_path)


def data_folder() -> Path:
    return _folder("data", platformdirs.user_data_path)


def cache_folder() -> Path:
    return _folder("cache", platformdirs.user_cache_path)


def log_folder() -> Path:
    return _folder("logs", platformdirs.user_log_path)


def settings_file() -> Path:
    return config_folder() / "settings.json"


def tool_folder(tool: str) -> Path:
    """Where a coding tool, such as `claude`, keeps the person's settings and conversations."""
    variable = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME", "gemini": "GEMINI_CLI_HOME"}.get(tool, "")
    if moved := os.environ.get(variable):
        return with_home(moved).absolute() / (".gemini" if tool == "gemini" else "")
    return Path.home() / f".{tool}"


def _folder(name: str, usual: Callable[..., Path]) -> Path:
    home = os.environ.get("KNOWLEDGE_STUDIO_HOME")
    return with_home(home).absolute() / name if home else usual(APP, appauthor=False)


def read_settings() -> dict[str, Any]:
    path = settings_file()
    try:
        stored = json.loads(path.read_bytes().strip(b" \r\n") or b"{}")
    except FileNotFoundError:
        stored = {}
    except (OSError, ValueError, RecursionError) as error:
        raise StudioError(f"{path} cannot be read ({error}). Mend or delete it; defaults apply until then.") from error
    if not isinstance(stored, dict):
        raise StudioError(f"{path} is not a JSON object. Mend or delete it; defaults apply until then.")
    if stored.get("format", FORMAT) != FORMAT:
        raise StudioError(f"{path} was written by a newer Knowledge Studio and is left untouched. Update to use it.")
    return {"format": FORMAT} | stored


def general_setting(name: str, default: T) -> T:
    """As it is stored, if it has the type of `default`. Never fails."""
    try:
        section = read_settings().get(GENERAL)
    except StudioError:
        return default
    value = section.get(name) if isinstance(section, dict) else None
    return value if isinstance(value, type(default)) else default
