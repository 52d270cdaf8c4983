"""Finds the files under resources/, and the manual."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries resources/ inside the package; a checkout has it alongside.
_ROOT = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"


def resource_path(name: str) -> Path:
    return _ROOT / name


def manual_folder() -> Path:
    """It holds README.md and docs/. A package carries a copy, and a checkout is one."""
    return _ROOT / "manual" if (_ROOT / "manual").is_dir() else _ROOT.parent


def resource_text(name: str) -> str:
    return resource_path(name).read_text(encoding="utf-8")
