"""Finds the files under resources/."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries resources/ inside the package; a checkout has it alongside.
_ROOT = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"


def resource_path(name: str) -> Path:
    return _ROOT / name


def resource_text(name: str) -> str:
    return resource_path(name).read_text(encoding="utf-8")
